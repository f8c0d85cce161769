package io.etcdsnapshot.format;

import io.etcdsnapshot.base.WatchedInput;
import io.etcdsnapshot.snapshot.SnapshotName;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;

/** A zip with one entry, which a server can restore. */
record ZipCodec() implements Compressor {
    /** A zip can express no earlier time. */
    private static final Instant EARLIEST = Instant.parse("1980-01-01T00:00:00Z");

    private static final int BUFFER = 256 << 10;

    @Override
    public String mediaType() {
        return "application/zip";
    }

    @Override
    public long largestSize(long size) {
        return ZipWriter.largestSizeFor(size);
    }

    @Override
    public <T> T encode(OutputStream stored, SnapshotName name, long size, Format.Writer<T> content)
            throws IOException {
        try (var zip = new ZipWriter(
                stored, name.stem(), name.time().filter(EARLIEST::isBefore).orElse(EARLIEST), size)) {
            T result = content.write(zip);
            zip.finish();
            return result;
        }
    }

    @Override
    public <T> T decode(InputStream stored, Format.Reader<T> content) throws IOException {
        var source = new TailKeeper(stored);
        try (var zip = new ZipInputStream(new BufferedInputStream(source, BUFFER))) {
            ZipEntry entry = zip.getNextEntry();
            if (entry == null) {
                throw new Damaged("it does not start as a zip does");
            }
            T result = content.read(zip);
            source.transferTo(OutputStream.nullOutputStream());
            if (!source.directory().describes(entry)) {
                throw new Damaged("its zip directory does not match its content");
            }
            return result;
        } catch (ZipException | IllegalArgumentException e) {
            throw new Damaged("its zip data is damaged (" + e.getMessage() + ")", e);
        } catch (EOFException e) {
            throw new Damaged("its zip data is cut short or damaged", e);
        }
    }

    @Override
    public OptionalLong contentSize(long storedSize, Format.Ranges stored) throws Damaged {
        int length = (int) Math.min(storedSize, ZipDirectory.TAIL);
        return OptionalLong.of(ZipDirectory.read(stored.read(storedSize - length, length), storedSize)
                .size());
    }

    /** Remembers the last bytes that it gave out, since the zip's directory is among them. */
    private static final class TailKeeper extends WatchedInput {
        private final byte[] tail = new byte[ZipDirectory.TAIL];
        private long size;

        TailKeeper(InputStream in) {
            super(in);
        }

        @Override
        protected void passed(byte[] bytes, int offset, int count) {
            int fresh = Math.min(count, tail.length);
            System.arraycopy(tail, fresh, tail, 0, tail.length - fresh);
            System.arraycopy(bytes, offset + count - fresh, tail, tail.length - fresh, fresh);
            size += count;
        }

        ZipDirectory directory() throws Damaged {
            int known = (int) Math.min(size, tail.length);
            return ZipDirectory.read(Arrays.copyOfRange(tail, tail.length - known, tail.length), size);
        }
    }
}
