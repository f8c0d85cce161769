package io.etcdsnapshot.format;

import java.io.IOException;

/** None of the identities at hand opens an encrypted file. That says nothing against the file. */
public final class NoIdentity extends IOException {
    NoIdentity(Throwable cause) {
        super("no identity opens it", cause);
    }
}
