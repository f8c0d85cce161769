package io.etcdsnapshot.journal;

import java.time.Instant;

/**
 * A stretch of time, and what one journal in one store can give of it.
 *
 * @param why the reason for a gap, as a clause
 */
public record Period(Kind kind, Instant from, Instant to, long firstRevision, long lastRevision, String why) {
    public enum Kind {
        /** Each time and each revision. */
        EXACT,
        /** Each revision. They arrived too late to tell when they were committed. */
        LATE,
        /** Nothing between its two ends. */
        GAP
    }
}
