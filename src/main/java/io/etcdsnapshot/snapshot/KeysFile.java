package io.etcdsnapshot.snapshot;

import io.etcdsnapshot.base.Digests;
import java.util.HexFormat;

/** The encrypted file that {@code include-keys} stores beside a copy. */
@SuppressWarnings("ArrayRecordComponent") // They are compared by their digests.
public record KeysFile(byte[] bytes) {
    /** Ends its name, after that of the copy. */
    public static final String SUFFIX = ".keys";

    /** A little more than the largest that is ever written. */
    public static final int LARGEST = 5 << 20;

    public Fingerprint.Digest digest() {
        return new Fingerprint.Digest(HexFormat.of().formatHex(Digests.sha256().digest(bytes)), bytes.length);
    }
}
