package io.etcdsnapshot.catalog;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.database.KubeSystem;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.kube.ClusterFacts;
import io.etcdsnapshot.kube.object.EncryptionConfig;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Origin;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Who this node is, which is what marks its copies as its own.
 *
 * @param site as {@link EtcdIdentity#site}
 * @param tokenHash of today's server token, or empty if that is unknown
 * @param keys what {@code include-keys} stores; a plain etcd has none
 * @param encryption the keys of this node's API server
 * @param ownEtcd false if the operator has named the etcd, which then need not be the API server's
 */
public record NodeIdentity(
        Distro distro,
        String name,
        Supplier<String> site,
        Supplier<String> tokenHash,
        Supplier<ClusterFacts> cluster,
        Supplier<Optional<KeyBundle>> keys,
        Supplier<EncryptionConfig> encryption,
        boolean ownEtcd) {
    public Origin origin(ClusterId id) {
        return new Origin(distro.id(), name, id.in(id.etcd().savedAt(site)), tokenHash.get());
    }

    /** One machine may save the etcds of several others, so their addresses count too. */
    public static String siteOf(Host host, List<String> endpoints) {
        String remote = endpoints.stream()
                .flatMap(url -> Endpoint.ofClientUrl(url, false).stream())
                .filter(not(Endpoint::isLoopback))
                .map(Endpoint::host)
                .findFirst()
                .orElse("");
        String machine = Attempt.of(
                        () -> SmallFiles.text(host.system("/etc/machine-id")).orElse(""))
                .value()
                .orElse("");
        return machine.isBlank() && remote.isEmpty() ? "" : Digests.shortSha256(machine + remote, 16);
    }

    /** As the API server tells it. */
    public ClusterId served(EtcdIdentity etcd) {
        return ClusterId.of(cluster.get().id(), etcd);
    }

    /** What a snapshot's pages add to what was known of it. Their uid outranks any other. */
    ClusterId identify(Contents pages, ClusterId known) {
        EtcdIdentity etcd = known.etcd().with(pages.members(), pages.anchor());
        return pages.kubeSystem()
                .map(namespace -> uidOf(namespace)
                        .or(known::uid)
                        .<ClusterId>map(uid -> new ClusterId.Kubernetes(uid, etcd))
                        .orElse(new ClusterId.Encrypted(etcd)))
                .orElse(known.in(etcd));
    }

    private Optional<String> uidOf(KubeSystem namespace) {
        return namespace
                .uid()
                .or(() -> encryption
                        .get()
                        .decrypt(namespace.prefix().kubeSystem().bytes(), namespace.value())
                        .flatMap(plain -> new KubeSystem(namespace.prefix(), plain).uid()));
    }
}
