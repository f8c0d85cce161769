package io.etcdsnapshot.database;

import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.snapshot.Summary;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a database holds.
 *
 * @param revision the one at which etcd would go on; after a compaction it can be above the last row's
 * @param compacted the revision up to which history is gone, or 0
 * @param keys the live ones; an estimate if the database knows of more than three million
 * @param rows in all buckets, which is what etcd 3.4 and 3.5 call the total of keys
 * @param version the cluster's, such as {@code 3.5.0}, or empty
 * @param anchor the digest of a row that lasts: that of {@code kube-system}, or else the oldest. Empty if there is no row.
 * @param tokenHashes of the k3s or RKE2 server tokens that can restore it
 */
public record Contents(
        long revision,
        long compacted,
        long keys,
        long rows,
        List<Member> members,
        Set<Alarm> alarms,
        String version,
        DatastoreKind datastore,
        Optional<KubeSystem> kubeSystem,
        String anchor,
        Set<String> tokenHashes) {

    /** Empty unless the pages alone tell it. */
    public String clusterId() {
        return kubeSystem.flatMap(KubeSystem::uid).orElse("");
    }

    public Summary.State state() {
        return new Summary.State(revision, keys);
    }
}
