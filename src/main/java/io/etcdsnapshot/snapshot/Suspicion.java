package io.etcdsnapshot.snapshot;

import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * A reason why a snapshot may not hold its cluster's state.
 *
 * @param why a clause that can follow "because"; it is stored, so that any later release can repeat it
 */
public record Suspicion(Kind kind, String why) {
    /** The mildest first. Summaries store these names. */
    public enum Kind {
        CORRUPT_ALARM,
        NO_LEADER,
        /** The SQLite file that it was read from is not the running server's. */
        UNUSED_SOURCE,
        SHRUNK,
        /** That file is damaged. */
        DAMAGED_SOURCE,
        DAMAGED_PAGES,
        /** A reading has found it broken since it was stored. */
        DAMAGED,
        /** The copy is not the one that its summary describes. */
        MISMATCH,
        /** The summary cannot be read, or gives a reason that only a later release knows. */
        UNKNOWN
    }

    public static final Suspicion CORRUPT_ALARM = new Suspicion(Kind.CORRUPT_ALARM, "etcd had raised a CORRUPT alarm");

    public static final Suspicion NO_LEADER =
            new Suspicion(Kind.NO_LEADER, "its member had no leader, and may lack the cluster's latest writes");

    public static final Suspicion MISMATCH =
            new Suspicion(Kind.MISMATCH, "it is not the file that its summary describes");

    /** Whether it speaks against one copy's bytes, and not against the snapshot. */
    public boolean isOfTheCopy() {
        return kind == Kind.DAMAGED || kind == Kind.MISMATCH;
    }

    public static String clause(List<Suspicion> suspicions) {
        return suspicions.stream().map(Suspicion::why).collect(joining(", and "));
    }
}
