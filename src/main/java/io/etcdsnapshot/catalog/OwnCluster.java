package io.etcdsnapshot.catalog;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.kube.ClusterNode;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.StoreId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds out which cluster this node belongs to, with or without the API server and etcd. */
public final class OwnCluster {
    private final NodeIdentity self;
    private final Supplier<EtcdIdentity> etcd;
    private final Catalog catalog;
    private final Examiner examiner;
    private Optional<Origin> justSaved = Optional.empty();

    /** @param etcd what is known of the one that the operator has named. It is asked for only if the API server does not settle it. */
    public OwnCluster(NodeIdentity self, Supplier<EtcdIdentity> etcd, Catalog catalog, Examiner examiner) {
        this.self = self;
        this.etcd = etcd;
        this.catalog = catalog;
        this.examiner = examiner;
    }

    /** The snapshot that this node has just taken is the best witness there is. */
    public synchronized void learn(Origin saved) {
        justSaved = Optional.of(saved);
    }

    /** By the node's own disk alone. */
    public Lineage lineage() {
        return among(List.of());
    }

    /** With what these copies add. */
    public synchronized Lineage among(List<StoredCopy> copies) {
        StoredCopy.askAbout(copies);
        List<StoredCopy> seen = Stream.concat(catalog.onDisk().stream(), copies.stream())
                .distinct()
                .sorted(StoredCopy.OLDEST_FIRST.reversed())
                .toList();
        return Lineage.around(justSaved.orElseGet(() -> self.origin(find(seen))), seen, this::nodes);
    }

    /** Those that the API server knows of. */
    public Set<String> nodes() {
        return self.cluster().get().nodes().stream().map(ClusterNode::name).collect(toSet());
    }

    private ClusterId find(List<StoredCopy> newestFirst) {
        ClusterId served = self.served(EtcdIdentity.UNKNOWN);
        if (served.isKubernetes()
                && (self.ownEtcd()
                        || newestFirst.stream()
                                .noneMatch(copy -> copy.originIfTold().cluster() instanceof ClusterId.Plain))) {
            return served;
        }
        Origin us = self.origin(new ClusterId.Unknown(etcd.get()));
        // A server's own snapshot may be the only one since a reinstall.
        catalog.onDisk().reversed().stream()
                .filter(copy -> copy.name().seriesOn(us.node()).isPresent())
                .findFirst()
                .filter(copy ->
                        copy.hidesItsOrigin() && !copy.originIfTold().etcd().hasAnId())
                .ifPresent(examiner::read);
        Optional<ClusterId> saved = us.etcd().hasAnId() ? savedFromEtcd(us, newestFirst) : savedByNode(us, newestFirst);
        return served.isKubernetes()
                        && saved.filter(ClusterId.Plain.class::isInstance).isEmpty()
                ? served
                : saved.orElse(us.cluster());
    }

    /** A restore since then has changed the etcd's ids, but not what it holds. */
    private static Optional<ClusterId> savedFromEtcd(Origin us, List<StoredCopy> newestFirst) {
        return mostTelling(newestFirst.stream()
                        .map(StoredCopy::originIfTold)
                        .filter(origin -> Ownership.of(us, origin) == Ownership.OURS)
                        .toList())
                .map(saved -> saved.isKubernetes()
                        ? saved
                        : saved.in(us.etcd().with(List.of(), saved.etcd().anchor())));
    }

    /** By this node's disk, or else by what it has sent to a store. */
    private Optional<ClusterId> savedByNode(Origin us, List<StoredCopy> newestFirst) {
        List<StoredCopy> own = newestFirst.stream()
                .filter(copy -> mayHaveTaken(us, copy.originIfTold()))
                .toList();
        List<Origin> onDisk = own.stream()
                .filter(copy -> copy.copy().store().equals(StoreId.LOCAL))
                .map(StoredCopy::originIfTold)
                .toList();
        if (onDisk.isEmpty()) {
            // Another cluster may have a node of our name. Kubernetes' are often all named alike, so there it takes the
            // token too.
            List<Origin> sent = own.stream().map(StoredCopy::originIfTold).toList();
            return mostTelling(sent)
                    .filter(id -> rivalsOf(us.withCluster(id), sent).findAny().isEmpty())
                    .filter(id -> !id.isKubernetes()
                            || (!us.tokenHash().isEmpty()
                                    && sent.stream()
                                            .anyMatch(
                                                    origin -> origin.tokenHash().equals(us.tokenHash()))));
        }
        List<Origin> ofKubernetes = onDisk.stream()
                .filter(origin -> origin.cluster().isKubernetes())
                .toList();
        List<Origin> fitting = self.distro() == Distro.ETCD || ofKubernetes.isEmpty() ? onDisk : ofKubernetes;
        // One cluster has followed another here, unless the two can run side by side.
        return mostTelling(fitting)
                .filter(id -> rivalsOf(us.withCluster(id), fitting)
                        .noneMatch(rival -> id.etcd().hasOtherPortsThan(rival.etcd())
                                && !(id.isKubernetes() && rival.isKubernetes())));
    }

    /** The other clusters among some copies. What a wipe has left is none. */
    private static Stream<ClusterId> rivalsOf(Origin us, List<Origin> copies) {
        return copies.stream()
                .filter(other -> Ownership.of(us, other) == Ownership.FOREIGN)
                .map(Origin::cluster)
                .filter(other -> !(other instanceof ClusterId.Unknown) || us.cluster() instanceof ClusterId.Unknown);
    }

    private static boolean mayHaveTaken(Origin us, Origin origin) {
        int port = us.etcd().clientPort();
        return us.sharesNode(origin)
                && us.mayShareToken(origin)
                && origin.cluster().label().isPresent()
                && (port == 0
                        || origin.etcd().clientPort() == 0
                        || origin.etcd().clientPort() == port);
    }

    /** What a wipe has left says less than what was there before. */
    private static Optional<ClusterId> mostTelling(List<Origin> newestFirst) {
        return newestFirst.stream().map(Origin::cluster).min(comparing(ClusterId.Unknown.class::isInstance));
    }
}
