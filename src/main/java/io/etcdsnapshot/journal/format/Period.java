package io.etcdsnapshot.journal.format;

import java.time.Duration;
import java.time.Instant;

/**
 * A stretch of time, and what one journal in one store can give of it.
 *
 * @param why the reason for a gap, as a clause
 */
public record Period(Kind kind, Instant from, Instant to, long firstRevision, long lastRevision, String why) {
    /** A change that takes longer than this to reach the journal cannot be placed in time. */
    public static final Duration EXACT_WITHIN = Duration.ofSeconds(3);

    /** So often, the stores hear of a cluster that writes nothing but heartbeats. */
    public static final Duration IDLE_INTERVAL = Duration.ofMinutes(5);

    public enum Kind {
        /** Each time and each revision. */
        EXACT,
        /** Each revision. They arrived too late to tell when they were committed. */
        LATE,
        /** Nothing between its two ends. */
        GAP
    }
}
