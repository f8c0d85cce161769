package io.etcdsnapshot.format;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.snapshot.Fingerprint;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.zip.CRC32C;

/** Checks etcd's rule on bytes as they pass: a snapshot is whole pages, followed by their SHA-256. */
public final class Checksum {
    public static final int LENGTH = 32;
    private static final int PAGE_MULTIPLE = 512;

    private static final int CACHED_BLOCK = 64 << 10;
    private static final int BLOCK = 256 << 10;
    private static final int BLOCKS_AHEAD = 8;

    private final MessageDigest digest = Digests.sha256();
    private final CRC32C crc = new CRC32C();
    // Any 32 bytes may turn out to be the last, so hashing lags behind by that many.
    private final byte[] tail = new byte[LENGTH];
    private int held;
    private long size;

    /** The snapshot has all its bytes, and some are wrong. */
    public static final class Mismatch extends Damaged {
        private Mismatch() {
            super("its content does not match its SHA-256 checksum");
        }
    }

    public static boolean isPlausibleSize(long size) {
        return size > LENGTH && size % PAGE_MULTIPLE == LENGTH;
    }

    /** That of a whole file, as a {@link Fingerprint} has it. */
    public static long crcOf(FileChannel file) throws IOException {
        var crc = new CRC32C();
        ByteBuffer block = ByteBuffer.allocateDirect(BLOCK);
        for (long at = 0; file.read(block.clear(), at) > 0; at += block.limit()) {
            crc.update(block.flip());
        }
        return crc.getValue();
    }

    /** Copies a stream that costs little to read. Handing its blocks to another core would cost more than it saves. */
    static Checksum ofCopy(InputStream in, OutputStream out) throws IOException {
        var checksum = new Checksum();
        byte[] block = new byte[CACHED_BLOCK];
        for (int count; (count = in.read(block)) >= 0; ) {
            checksum.update(block, 0, count);
            out.write(block, 0, count);
        }
        return checksum;
    }

    /** Copies a stream. A second thread hashes, while this one reads, decodes and writes the blocks that follow. */
    static Checksum ofTransfer(InputStream in, OutputStream out) throws IOException {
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

    public void update(byte[] bytes, int offset, int length) {
        crc.update(bytes, offset, length);
        int kept = Math.min(length, LENGTH);
        int released = Math.max(0, held + kept - LENGTH);
        digest.update(tail, 0, released);
        digest.update(bytes, offset, length - kept);
        System.arraycopy(tail, released, tail, 0, held - released);
        System.arraycopy(bytes, offset + length - kept, tail, held - released, kept);
        held += kept - released;
        size += length;
    }

    /** The checksum that belongs behind all that has passed. */
    public byte[] trailer() {
        return Digests.copyOf(digest).digest(Arrays.copyOf(tail, held));
    }

    /** Checks all that has passed, and returns its fingerprint as a plain file. */
    public Fingerprint verify() throws Damaged {
        if (!isPlausibleSize(size)) {
            throw new Damaged(
                    "its " + size + " bytes do not end in a checksum, so it is cut short or is no etcd snapshot");
        }
        if (!MessageDigest.isEqual(Digests.copyOf(digest).digest(), tail)) {
            throw new Mismatch();
        }
        return new Fingerprint(
                new Fingerprint.Digest(HexFormat.of().formatHex(tail), size - LENGTH),
                new Fingerprint.Digest(HexFormat.of().formatHex(digest.digest(tail)), size),
                OptionalLong.of(crc.getValue()));
    }
}
