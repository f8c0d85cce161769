package io.etcdsnapshot.journal.write;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * The times that the operator sets for a journal.
 *
 * @param flush within which a change is in each store
 */
public record JournalIntervals(Duration flush, Duration baseEvery, Duration keep) {
    /** The rest of {@link #flush} is for the way to the stores. */
    Duration sealAfter() {
        return flush.minus(Collections.min(List.of(Duration.ofSeconds(2), flush.dividedBy(2))));
    }

    /** How often old chains are looked for, and the stores compared with the disk. */
    Duration upkeep() {
        return Duration.ofSeconds(Math.clamp(keep.toSeconds() / 24, 1, 3600));
    }
}
