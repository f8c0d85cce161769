package io.etcdsnapshot.journal.format;

import java.time.Instant;

/**
 * How far a journal has come.
 *
 * @param until the newest mark
 * @param lastLate when the newest late revision arrived
 */
public record Position(long revision, Instant until, Instant lastLate) {
    /** Of one that arrives long after the last mark, it is unknown when it was committed. */
    public boolean isLate(Item.Arrival next) {
        return next.time().isAfter(until.plus(Period.EXACT_WITHIN));
    }

    /** Whether a mark has been set since the last late revision arrived. */
    public boolean hasCaughtUp() {
        return !lastLate.isAfter(until);
    }

    public Position after(Item item) {
        return switch (item) {
            case Item.Mark(var time) -> time.isAfter(until) ? new Position(revision, time, lastLate) : this;
            case Item.Arrival next ->
                new Position(next.revision().number(), until, isLate(next) ? next.time() : lastLate);
        };
    }
}
