package io.etcdsnapshot.restore;

import io.etcdsnapshot.database.Contents;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What is known of the cluster as it is now.
 *
 * @param revision this node's member's, if it can be found out
 * @param version of the running etcd, or else of the data that it left
 * @param highestKnown the highest revision of that member and of the recent snapshots
 */
public record Present(
        OptionalLong revision,
        Optional<EtcdVersion> version,
        boolean running,
        List<Contents.Member> members,
        long highestKnown) {}
