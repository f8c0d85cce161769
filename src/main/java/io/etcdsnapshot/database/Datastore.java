package io.etcdsnapshot.database;

import io.etcdsnapshot.base.Failure;
import java.util.Optional;

/** What holds a cluster's state, in one member or several. */
@FunctionalInterface
public interface Datastore {
    /** What wants a snapshot, and may be offered one member after another until it has a good one. */
    @FunctionalInterface
    interface Offer<S extends SnapshotSource> {
        /**
         * Takes a snapshot from this member, if that could be better than any it has.
         *
         * @param current whether the member has a leader, and all that the cluster has committed
         * @return what is still wrong, or empty if no other member need be asked
         */
        Optional<Failure> take(S member, boolean current);
    }

    void offerEach(Offer<SnapshotSource> offer);
}
