package io.etcdsnapshot.database;

import java.util.List;
import java.util.Set;

/**
 * What a database holds.
 *
 * @param revision the one at which etcd would go on; after a compaction it can be above the last row's
 * @param compacted the revision up to which history is gone, or 0
 * @param keys the live ones; an estimate if the database knows of more than three million
 * @param rows in all buckets, which is what etcd 3.4 and 3.5 call the total of keys
 * @param version the cluster's, such as {@code 3.5.0}, or empty
 * @param clusterId the UID of the {@code kube-system} Namespace, or empty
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
        String clusterId,
        Set<String> tokenHashes) {

    public record Member(long id, String name, List<String> peerUrls) {}
}
