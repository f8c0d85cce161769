package io.etcdsnapshot.format;

import java.io.IOException;

/** The bytes are not a snapshot that etcd would restore. The message says what is wrong with them. */
public sealed class Damaged extends IOException permits Checksum.Mismatch {
    public Damaged(String what) {
        super(what);
    }

    public Damaged(String what, Throwable cause) {
        super(what, cause);
    }
}
