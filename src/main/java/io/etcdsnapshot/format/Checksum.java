package io.etcdsnapshot.format;

import io.etcdsnapshot.base.Digests;
import java.security.MessageDigest;
import java.util.HexFormat;

/** Checks etcd's rule on bytes as they pass: a snapshot is whole pages, followed by their SHA-256. */
public final class Checksum {
    public static final int LENGTH = 32;
    private static final int PAGE_MULTIPLE = 512;

    private final MessageDigest digest = Digests.sha256();
    // Any 32 bytes may turn out to be the last, so hashing lags behind by that many.
    private final byte[] tail = new byte[LENGTH];
    private int held;
    private long size;

    public static boolean isPlausibleSize(long size) {
        return size > LENGTH && size % PAGE_MULTIPLE == LENGTH;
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
