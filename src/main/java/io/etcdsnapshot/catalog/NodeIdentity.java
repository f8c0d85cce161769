package io.etcdsnapshot.catalog;

import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.kube.ClusterFacts;
import io.etcdsnapshot.snapshot.Origin;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Who this node is, which is what marks its copies as its own.
 *
 * @param tokenHash of today's server token, or empty if that is unknown
 * @param keys what {@code include-keys} stores; a plain etcd has none
 */
public record NodeIdentity(
        Distro distro,
        String name,
        Supplier<String> tokenHash,
        Supplier<ClusterFacts> cluster,
        Supplier<Optional<KeyBundle>> keys) {
    public Origin origin(String tokenHash) {
        return new Origin(distro.id(), name, cluster.get().id(), tokenHash);
    }
}
