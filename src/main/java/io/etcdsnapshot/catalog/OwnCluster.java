package io.etcdsnapshot.catalog;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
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
        List<StoredCopy> seen = seenWith(copies);
        return Lineage.around(justSaved.orElseGet(() -> self.origin(find(seen, copies))), seen, this::nodes)
                .withoutClones(seen);
    }

    /**
     * As {@link #among}, for whoever removes some of them. What shows a clone may lie in another series.
     *
     * @throws Failure if a store will not say
     */
    public Lineage amongAllSeries(List<StoredCopy> copies) {
        Lineage ours = among(copies);
        if (ours.id().uid().isEmpty()) {
            return ours;
        }
        List<StoredCopy> ends = copies.stream()
                .map(StoredCopy::store)
                .distinct()
                .map(catalog::in)
                .filter(held -> held.stream()
                        .anyMatch(copy -> copy.name().seriesOn(catalog.node()).isEmpty()))
                .flatMap(held -> ClusterCopies.ends(held).stream())
                .toList();
        StoredCopy.askAbout(ends);
        ends.forEach(end -> {
            var _ = end.origin();
        });
        return ours.withoutClones(
                seenWith(Stream.concat(copies.stream(), ends.stream()).toList()));
    }

    private List<StoredCopy> seenWith(List<StoredCopy> copies) {
        return Stream.concat(catalog.onDisk().stream(), copies.stream())
                .distinct()
                .sorted(comparing(OwnCluster::isSuspect).thenComparing(StoredCopy.OLDEST_FIRST.reversed()))
                .toList();
    }

    /** One machine may save several plain etcds, each in a series of its own. Then the copies in question show which is meant. */
    private ClusterId find(List<StoredCopy> newestFirst, List<StoredCopy> inQuestion) {
        ClusterId ofTheNode = find(newestFirst);
        if (ofTheNode.isKubernetes() || inQuestion.isEmpty()) {
            return ofTheNode;
        }
        Set<String> stems = inQuestion.stream().map(copy -> copy.name().stem()).collect(toSet());
        List<StoredCopy> onDisk = newestFirst.stream()
                .filter(copy -> copy.copy().store().equals(StoreId.LOCAL)
                        && stems.contains(copy.name().stem()))
                .toList();
        return find(onDisk) instanceof ClusterId.Plain ofTheSeries ? ofTheSeries : ofTheNode;
    }

    /** Such a one may be of a wiped etcd, and is asked last. */
    private static boolean isSuspect(StoredCopy copy) {
        return Attempt.of(copy::summary)
                .value()
                .orElse(Optional.empty())
                .filter(summary -> !summary.suspicions().isEmpty())
                .isPresent();
    }

    /** Those that the API server knows of. */
    public Set<String> nodes() {
        return self.cluster().get().nodes().stream().map(ClusterNode::name).collect(toSet());
    }

    private ClusterId find(List<StoredCopy> newestFirst) {
        ClusterId served = self.served(EtcdIdentity.UNKNOWN);
        List<ClusterId> known =
                newestFirst.stream().map(copy -> copy.originIfTold().cluster()).toList();
        Optional<StoredCopy> last = lastOnDisk(
                served.uid().isEmpty() || known.stream().map(ClusterId::uid).noneMatch(served.uid()::equals));
        if (served.isKubernetes() && (self.ownEtcd() || known.stream().noneMatch(ClusterId.Plain.class::isInstance))) {
            return withHiddenUid(served, last, known);
        }
        Origin us = self.origin(new ClusterId.Unknown(etcd.get()));
        Optional<ClusterId> saved = us.etcd().hasAnId() ? savedFromEtcd(us, newestFirst) : savedByNode(us, newestFirst);
        return served.isKubernetes()
                        && saved.filter(ClusterId.Plain.class::isInstance).isEmpty()
                ? withHiddenUid(served, last, known)
                : saved.orElse(us.cluster());
    }

    /** The newest that has any keys. It may be a server's own, and the only one since a reinstall. */
    private Optional<StoredCopy> lastOnDisk(boolean mayRead) {
        for (StoredCopy copy : catalog.onDisk().reversed()) {
            if (copy.name().seriesOn(self.name()).isPresent()) {
                if (mayRead
                        && copy.hidesItsOrigin()
                        && !copy.originIfTold().etcd().hasAnId()) {
                    examiner.read(copy);
                }
                if (copy.state().filter(state -> state.keys() > 0).isPresent() && !isSuspect(copy)) {
                    return Optional.of(copy);
                }
            }
        }
        return Optional.empty();
    }

    /** The uid that this node's last snapshot hides is the API server's, unless it is known to be another. */
    private static ClusterId withHiddenUid(ClusterId served, Optional<StoredCopy> last, List<ClusterId> known) {
        return last.map(copy -> copy.originIfTold().cluster())
                .filter(ClusterId.Encrypted.class::isInstance)
                .map(ClusterId::etcd)
                .filter(hiding -> known.stream()
                        .noneMatch(
                                other -> other.uid().isPresent() && other.etcd().sharesAnchor(hiding)))
                .map(served::in)
                .orElse(served);
    }

    /** A restore since then has changed the etcd's ids, but not what it holds. */
    private static Optional<ClusterId> savedFromEtcd(Origin us, List<StoredCopy> newestFirst) {
        List<Origin> all = newestFirst.stream().map(StoredCopy::originIfTold).toList();
        return mostTelling(all.stream()
                        .filter(origin -> Ownership.of(us, origin) == Ownership.OURS)
                        .toList())
                // A member that has never saved has no anchor to show, and goes by etcd's id alone.
                .or(() -> mostTelling(all.stream()
                        .filter(origin ->
                                us.etcd().members().size() > 1 && us.etcd().sharesId(origin.etcd()))
                        .toList()))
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
        return us.sharesNode(origin)
                && us.mayShareToken(origin)
                && origin.cluster().label().isPresent()
                && EtcdIdentity.mayBeOnePort(
                        us.etcd().clientPort(), origin.etcd().clientPort());
    }

    /** What a wipe has left says less than what was there before. */
    private static Optional<ClusterId> mostTelling(List<Origin> newestFirst) {
        return newestFirst.stream().map(Origin::cluster).min(comparing(ClusterId.Unknown.class::isInstance));
    }
}
