package io.etcdsnapshot.etcd;

import io.etcdsnapshot.base.Failure;
import java.util.Optional;

/** What wants a snapshot, and may be offered one member after another until it has a good one. */
public interface Offer {
    /**
     * Takes a snapshot from this member, if that could be better than any it has.
     *
     * @param current whether the member has a leader, and all that the cluster has committed
     * @return what is still wrong, or empty if no other member need be asked
     */
    Optional<Failure> take(EtcdConnection etcd, boolean current);
}
