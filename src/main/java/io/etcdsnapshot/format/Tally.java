package io.etcdsnapshot.format;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.snapshot.Fingerprint;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.HexFormat;

/** Hashes and counts what is written to it. */
public final class Tally extends OutputStream {
    private final MessageDigest digest = Digests.sha256();
    private long size;

    @Override
    public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        digest.update(bytes, offset, length);
        size += length;
    }

    /** Of all that was written. It can be asked only once. */
    public Fingerprint.Digest digest() {
        return new Fingerprint.Digest(HexFormat.of().formatHex(digest.digest()), size);
    }
}
