package io.etcdsnapshot.format;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Task;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.LongConsumer;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;

/** Reads a stored copy in one pass, and checks all that a restore would check. */
public final class SnapshotReader {
    private static final int BLOCK = 256 << 10;
    private static final int BLOCKS_AHEAD = 8;

    /**
     * Writes the unzipped snapshot to {@code plain} and returns its checksum in hex.
     *
     * @param progress told how many stored bytes have been read
     * @throws Damaged if the copy would not restore; {@code plain} has then been given bad bytes
     */
    public static String read(InputStream stored, boolean compressed, OutputStream plain, LongConsumer progress)
            throws IOException {
        var source = new Source(stored, progress);
        return (compressed ? unzip(source, plain) : copy(source, plain)).verify();
    }

    private static Checksum unzip(Source source, OutputStream plain) throws IOException {
        try (var zip = new ZipInputStream(new BufferedInputStream(source, BLOCK))) {
            ZipEntry entry = zip.getNextEntry();
            if (entry == null) {
                throw new Damaged("it does not start as a zip does");
            }
            Checksum checksum = copy(zip, plain);
            source.transferTo(OutputStream.nullOutputStream());
            if (!source.directory().describes(entry)) {
                throw new Damaged("its zip directory does not match its content");
            }
            return checksum;
        } catch (ZipException | IllegalArgumentException e) {
            throw new Damaged("its zip data is damaged (" + e.getMessage() + ")");
        } catch (EOFException e) {
            throw new Damaged("its zip data is cut short or damaged");
        }
    }

    /** A second thread hashes, while this one reads, unzips and writes the blocks that follow. */
    private static Checksum copy(InputStream in, OutputStream out) throws IOException {
        var checksum = new Checksum();
        Queue<Future<byte[]>> hashed = new ArrayDeque<>();
        try (ExecutorService hasher = Executors.newSingleThreadExecutor()) {
            while (true) {
                byte[] block = hashed.size() < BLOCKS_AHEAD ? new byte[BLOCK] : Task.await(hashed.remove());
                int count = in.readNBytes(block, 0, BLOCK);
                if (count == 0) {
                    hashed.forEach(Task::await);
                    return checksum;
                }
                hashed.add(hasher.submit(() -> checksum.update(block, 0, count), block));
                out.write(block, 0, count);
            }
        }
    }

    /** Remembers the last bytes that it gave out, since a zip's directory is among them. */
    private static final class Source extends InputStream {
        private final InputStream in;
        private final LongConsumer progress;
        private final byte[] tail = new byte[ZipDirectory.TAIL];
        private long size;

        Source(InputStream in, LongConsumer progress) {
            this.in = in;
            this.progress = progress;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            Interrupted.check();
            int count = in.read(into, offset, length);
            if (count > 0) {
                int fresh = Math.min(count, tail.length);
                System.arraycopy(tail, fresh, tail, 0, tail.length - fresh);
                System.arraycopy(into, offset + count - fresh, tail, tail.length - fresh, fresh);
                size += count;
                progress.accept(size);
            }
            return count;
        }

        ZipDirectory directory() throws Damaged {
            int known = (int) Math.min(size, tail.length);
            return ZipDirectory.read(Arrays.copyOfRange(tail, tail.length - known, tail.length), size);
        }
    }

    private SnapshotReader() {}
}
