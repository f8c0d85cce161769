package io.etcdsnapshot.catalog;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Summary;

/** What a new snapshot is compared with: the newest good one of its series and cluster, in any store. */
public sealed interface Baseline {
    /** It is unsettled if it could not be compared with earlier ones itself, and those are still out of reach. */
    record Newest(Copy copy, Summary.State state, boolean settled) implements Baseline {}

    /** The series has good snapshots, but none of this cluster. */
    record OfAnotherCluster(Copy newest, String clusterId) implements Baseline {}

    record None() implements Baseline {}

    /** None was found, and there is a store that could not be asked. */
    record Unknown(Failure cause) implements Baseline {}

    /** Whether a comparison with it is the last word. */
    default boolean isSettled() {
        return switch (this) {
            case Newest newest -> newest.settled();
            case OfAnotherCluster _, None _ -> true;
            case Unknown _ -> false;
        };
    }
}
