package io.etcdsnapshot.journal.format;

import io.etcdsnapshot.database.Revision;
import java.time.Instant;

/**
 * How far a journal has come.
 *
 * @param digest that of the revision, by which its history is recognised
 * @param until the newest mark
 * @param lastLate when the newest late revision arrived
 */
public record Position(long revision, long digest, Instant until, Instant lastLate) {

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
            case Item.Mark(var time) -> time.isAfter(until) ? new Position(revision, digest, time, lastLate) : this;
            case Item.Arrival next ->
                new Position(
                        next.revision().number(),
                        next.revision().digest(),
                        until,
                        isLate(next) ? next.time() : lastLate);
        };
    }

    /** Whether nothing shows a revision of this number to be of another history. */
    public boolean agreesWith(long otherDigest) {
        return digest == otherDigest || digest == Revision.UNKNOWN || otherDigest == Revision.UNKNOWN;
    }
}
