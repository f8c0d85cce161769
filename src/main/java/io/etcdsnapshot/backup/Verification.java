package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Examination;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Archived;
import java.util.Set;

/** What reading one copy in full showed. */
public sealed interface Verification {
    Copy copy();

    /**
     * A copy that would restore.
     *
     * @param summary its own, or else one made of what was just read; its suspicions include those found now
     * @param tokenHashes of the server tokens that can restore it; empty if it does not say
     * @param todaysTokenHash empty if it is unknown
     */
    record Intact(Copy copy, Summary summary, Examination examination, Set<String> tokenHashes, String todaysTokenHash)
            implements Verification {
        public boolean isGood() {
            return summary.suspicions().isEmpty();
        }

        public String checksum() {
            return summary.fingerprint().database().sha256();
        }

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

    /** The problem is a clause that can follow "because". */
    record Damaged(Copy copy, String problem) implements Verification {}

    /** A member's own {@code member/snap/db}, whose pages hold. Nothing restores it until it has a checksum. */
    record Unsealed(Copy copy, Examination examination) implements Verification {}

    /** This says nothing about the copy, which may be good. */
    record Unreadable(Copy copy, Failure cause) implements Verification {
        public boolean isArchived() {
            return Archived.caused(cause);
        }
    }
}
