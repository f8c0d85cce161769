package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import java.util.Set;

/** What reading one copy in full showed. */
public sealed interface Verification {
    Copy copy();

    /**
     * A copy that would restore.
     *
     * @param tokenHashes of the server tokens that can restore it; empty if it does not say
     * @param todaysTokenHash empty if it is unknown
     */
    record Good(Copy copy, String checksum, Origin origin, Set<String> tokenHashes, String todaysTokenHash)
            implements Verification {
        public boolean needsAnotherToken() {
            return !todaysTokenHash.isEmpty() && !tokenHashes.isEmpty() && !tokenHashes.contains(todaysTokenHash);
        }

        String likelyTokenHash() {
            if (tokenHashes.contains(todaysTokenHash)) {
                return todaysTokenHash;
            }
            return tokenHashes.size() == 1 ? tokenHashes.iterator().next() : "";
        }
    }

    record Damaged(Copy copy, String problem) implements Verification {}

    /** This says nothing about the copy, which may be good. */
    record Unreadable(Copy copy, Failure cause) implements Verification {}
}
