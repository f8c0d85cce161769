package io.etcdsnapshot.catalog;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.store.blob.Archived;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What reading one copy in full showed. */
public sealed interface Verification {
    Copy copy();

    default boolean isSuspect() {
        return switch (this) {
            case Intact intact -> !intact.isGood();
            case Encrypted closed -> !closed.suspicions().isEmpty();
            case Damaged _, Unsealed _, Unreadable _ -> false;
        };
    }

    /** For whoever needs the content, and has no other copy to try. */
    default Intact requireIntact() {
        String unreadable = copy().location() + " cannot be read, because ";
        return switch (this) {
            case Intact intact -> intact;
            case Unreadable(var _, var cause) -> throw cause;
            case Encrypted closed -> throw closed.failure();
            case Damaged damaged -> throw Failure.of(unreadable + damaged.problem());
            case Unsealed _ -> throw Failure.of(unreadable + "it is not a whole snapshot");
        };
    }

    /**
     * A copy that would restore.
     *
     * @param summary its own, or else one made of what was just read; its suspicions include those found now
     * @param tokenHashes of the server tokens that can restore it; empty if it does not say
     * @param todaysTokenHash empty if it is unknown
     */
    record Intact(Copy copy, Summary summary, PageReport pageReport, Set<String> tokenHashes, String todaysTokenHash)
            implements Verification {
        /** As etcd listed them when the snapshot was saved, or else as its pages have them. */
        public List<Member> members() {
            EtcdIdentity etcd = summary.origin().cluster().etcd();
            return etcd.isComplete()
                    ? etcd.members()
                    : pageReport.contents().map(Contents::members).orElse(List.of());
        }

        public boolean isGood() {
            return summary.suspicions().isEmpty();
        }

        public Intact with(List<Suspicion> more) {
            return describedAs(summary.withSuspicions(Stream.concat(summary.suspicions().stream(), more.stream())));
        }

        Intact describedAs(Summary fuller) {
            return new Intact(copy, fuller, pageReport, tokenHashes, todaysTokenHash);
        }

        public String checksum() {
            return summary.fingerprint().database().sha256();
        }

        public boolean needsAnotherToken() {
            return !todaysTokenHash.isEmpty() && !tokenHashes.isEmpty() && !tokenHashes.contains(todaysTokenHash);
        }

        public String likelyTokenHash() {
            if (tokenHashes.contains(todaysTokenHash)) {
                return todaysTokenHash;
            }
            return tokenHashes.size() == 1 ? tokenHashes.iterator().next() : "";
        }
    }

    /** The problem is a clause that can follow "because". */
    record Damaged(Copy copy, String problem) implements Verification {}

    /** A member's own {@code member/snap/db}, whose pages hold. Nothing restores it until it has a checksum. */
    record Unsealed(Copy copy, PageReport pageReport) implements Verification {}

    /**
     * No identity at hand opens it. That is no damage.
     *
     * @param summary present if it has one that can be read; a check has compared the stored bytes with that
     * @param triedIdentities whether the operator gave any
     */
    record Encrypted(Copy copy, Optional<Summary> summary, boolean triedIdentities) implements Verification {
        /** Whether all was checked that could be expected without an identity. */
        public boolean isChecked() {
            return summary.isPresent() && !triedIdentities;
        }

        public List<Suspicion> suspicions() {
            return summary.map(Summary::suspicions).orElse(List.of());
        }

        public List<String> recipients() {
            return summary.map(known -> known.envelope().recipients()).orElse(List.of());
        }

        /** For whoever needed its content. */
        public Failure failure() {
            String madeFor = recipients().isEmpty()
                    ? ", and no summary says to whom"
                    : " to " + String.join(" and ", recipients());
            return Failure.of(
                    copy.location() + " is encrypted" + madeFor
                            + (triedIdentities ? ", and no identity that was given opens it" : ""),
                    "give " + (triedIdentities ? "the right one" : "the private key's file") + " with --identity");
        }
    }

    /** This says nothing about the copy, which may be good. */
    record Unreadable(Copy copy, Failure cause) implements Verification {
        public boolean isArchived() {
            return Archived.caused(cause);
        }
    }
}
