package io.etcdsnapshot.snapshot;

import io.etcdsnapshot.support.Digests;
import java.io.IOException;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;

/** Checks etcd's rule on bytes as they pass: a snapshot is whole pages, followed by their SHA-256. */
public final class Checksum extends OutputStream {
    public static final int LENGTH = 32;
    private static final int PAGE_MULTIPLE = 512;

    private final OutputStream next;
    private final MessageDigest digest = Digests.sha256();
    // Any 32 bytes may turn out to be the last, so hashing lags behind by that many.
    private final byte[] tail = new byte[LENGTH];
    private int held;
    private long size;

    public Checksum(OutputStream next) {
        this.next = next;
    }

    public static boolean isPlausibleSize(long size) {
        return size > LENGTH && size % PAGE_MULTIPLE == LENGTH;
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        int kept = Math.min(length, LENGTH);
        int released = Math.max(0, held + kept - LENGTH);
        digest.update(tail, 0, released);
        digest.update(bytes, offset, length - kept);
        System.arraycopy(tail, released, tail, 0, held - released);
        System.arraycopy(bytes, offset + length - kept, tail, held - released, kept);
        held += kept - released;
        size += length;
        next.write(bytes, offset, length);
    }

    /** Checks all that was written, and returns its checksum in hex. */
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
