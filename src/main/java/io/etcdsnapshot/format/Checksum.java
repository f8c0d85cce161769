package io.etcdsnapshot.format;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Task;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.HexFormat;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Checks etcd's rule on bytes as they pass: a snapshot is whole pages, followed by their SHA-256. */
public final class Checksum {
    public static final int LENGTH = 32;
    private static final int PAGE_MULTIPLE = 512;

    private static final int BLOCK = 256 << 10;
    private static final int BLOCKS_AHEAD = 8;

    private final MessageDigest digest = Digests.sha256();
    // Any 32 bytes may turn out to be the last, so hashing lags behind by that many.
    private final byte[] tail = new byte[LENGTH];
    private int held;
    private long size;

    public static boolean isPlausibleSize(long size) {
        return size > LENGTH && size % PAGE_MULTIPLE == LENGTH;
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
        int kept = Math.min(length, LENGTH);
        int released = Math.max(0, held + kept - LENGTH);
        digest.update(tail, 0, released);
        digest.update(bytes, offset, length - kept);
        System.arraycopy(tail, released, tail, 0, held - released);
        System.arraycopy(bytes, offset + length - kept, tail, held - released, kept);
        held += kept - released;
        size += length;
    }

    /** Checks all that has passed, and returns its checksum in hex. */
    public String verify() throws Damaged {
        if (!isPlausibleSize(size)) {
            throw new Damaged(
                    "its " + size + " bytes do not end in a checksum, so it is cut short or is no etcd snapshot");
        }
        if (!MessageDigest.isEqual(digest.digest(), tail)) {
            throw new Damaged("its content does not match its SHA-256 checksum");
        }
        return HexFormat.of().formatHex(tail);
    }
}
