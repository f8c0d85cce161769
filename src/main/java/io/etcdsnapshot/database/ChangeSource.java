package io.etcdsnapshot.database;

import java.time.InstantSource;
import java.util.function.Supplier;

/** A datastore whose changes can be followed. */
public interface ChangeSource extends SnapshotSource {
    /** As it was when it was reached. No snapshot of it is larger. */
    long databaseSize();

    ClusterStanding standing();

    /** Whether the history has been compacted up to this revision, or further. */
    boolean hasCompacted(long revision);

    /**
     * Follows the changes behind a revision that the caller holds.
     *
     * @param again whether that revision itself is to come first
     * @param present the revision that the cluster has just been at
     */
    Watch watchBehind(long held, boolean again, long present, InstantSource clock);

    /** For work that does not move on to the next member by itself, if this one fails it. */
    default <T> T alone(Supplier<T> work) {
        return work.get();
    }
}
