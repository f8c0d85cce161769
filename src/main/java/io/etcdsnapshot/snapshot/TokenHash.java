package io.etcdsnapshot.snapshot;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Secret;

/** The short hash by which k3s and RKE2 name a server token. A snapshot restores only with its own token. */
public final class TokenHash {
    public static final int LENGTH = 12;

    public static String of(Secret token) {
        return Digests.shortSha256(password(token).reveal(), LENGTH);
    }

    /** The secret part, which is all of a short token. */
    public static Secret password(Secret token) {
        String password = token.reveal().strip();
        int caHashEnd = password.indexOf("::");
        if (password.startsWith("K10") && caHashEnd >= 0) {
            String userAndPassword = password.substring(caHashEnd + 2);
            password = userAndPassword.substring(userAndPassword.indexOf(':') + 1);
        }
        return new Secret(password);
    }

    private TokenHash() {}
}
