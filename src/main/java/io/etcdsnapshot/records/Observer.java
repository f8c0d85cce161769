package io.etcdsnapshot.records;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.kube.ClusterNode;
import io.etcdsnapshot.kube.Membership;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Gathers a {@link Observation}. It changes nothing. */
final class Observer {
    private final Node node;
    private final Reconciler.Scope scope;
    private final RecentChanges news;
    private final List<Failure> unlisted = new ArrayList<>();
    private final List<SnapshotRecord> wanted = new ArrayList<>();
    private final Set<CopyAddress> absent = new HashSet<>();
    private final Set<CopyAddress> justDeleted;

    Observer(Node node, Reconciler.Scope scope, RecentChanges news) {
        this.node = node;
        this.scope = scope;
        this.news = news;
        this.justDeleted = news.deleted().stream()
                .map(snapshot -> new CopyAddress(holderIn(snapshot.storage()), snapshot.location()))
                .collect(toSet());
    }

    /** The records must have been read first: a listing older than they are would condemn another node's new one. */
    Observation survey(List<StoredRecord> records, ConfigMapEntries entries, List<ClusterNode> nodes, Instant now) {
        Set<CopyAddress> claims = Stream.concat(
                        records.stream()
                                .filter(record -> record.content().error().isEmpty())
                                .map(CopyAddress::of),
                        entries.claims().values().stream())
                .collect(toSet());
        for (Store store : scope.stores()) {
            Attempt.failureOf(() -> survey(store, records, claims, entries)).ifPresent(unlisted::add);
        }
        // What this run saved is recorded even where its credentials may not list. It never outranks a listing.
        Set<String> names = wanted.stream().map(SnapshotRecord::name).collect(toSet());
        news.records().stream()
                .filter(record -> !names.contains(record.name()) && !justDeleted.contains(CopyAddress.of(record)))
                .forEach(wanted::add);

        Set<String> departed = departed(records, entries, nodes);
        return new Observation(node.name(), now, records, wanted, absent, justDeleted, departed, scope.bucketPrefix());
    }

    /** Why each store that was left out could not be listed. */
    List<Failure> unlisted() {
        return List.copyOf(unlisted);
    }

    private void survey(Store store, List<StoredRecord> records, Set<CopyAddress> claims, ConfigMapEntries entries) {
        String holder = holderIn(store.storage());
        List<Copy> listed = store.list();
        Map<String, SnapshotRecord> known = known(store, records);
        List<SnapshotRecord> described = Task.map(
                        listed,
                        Store.WIDTH,
                        snapshot -> Optional.ofNullable(known.get(snapshot.location()))
                                .filter(record -> record.size() == snapshot.size())
                                .or(() -> SnapshotRecord.discover(store, snapshot, node)
                                        .map(entries::lendMetadataTo)))
                .stream()
                .flatMap(Optional::stream)
                .toList();

        Set<String> locations = listed.stream().map(Copy::location).collect(toSet());
        List<CopyAddress> doubtful = claims.stream()
                .filter(claim -> claim.holder().equals(holder) && !locations.contains(claim.location()))
                .toList();
        List<Optional<CopyAddress>> gone = Task.map(
                doubtful,
                Store.WIDTH,
                claim -> store.nameAt(claim.location())
                        .filter(name -> justDeleted.contains(claim) || !store.holds(name))
                        .map(_ -> claim));

        wanted.addAll(described);
        gone.forEach(claim -> claim.ifPresent(absent::add));
    }

    /** The snapshots, by location, that need no request to describe: ours of this run, and objects on record. */
    private Map<String, SnapshotRecord> known(Store store, List<StoredRecord> records) {
        Stream<SnapshotRecord> onRecord = records.stream()
                .filter(record -> store.storage() == Storage.S3
                        && record.deleted().isEmpty()
                        && record.name().equals(record.content().name()))
                .map(StoredRecord::content)
                // The name digests the uploader. Unless the file's name bears that out, the object is asked.
                .filter(record -> record.file().contains("-" + record.node() + "-"));
        return Stream.concat(news.records().stream(), onRecord)
                .filter(record ->
                        record.storage() == store.storage() && record.error().isEmpty())
                .collect(toMap(SnapshotRecord::location, record -> record, (first, _) -> first));
    }

    /** etcd is asked for its members only if some record names a node that has no Node object. */
    private Set<String> departed(List<StoredRecord> records, ConfigMapEntries entries, List<ClusterNode> nodes) {
        var withoutMembers = new Membership(nodes, List.of());
        List<String> suspects = Stream.concat(
                        records.stream()
                                .map(record -> record.awaitsController()
                                        ? record.content().node()
                                        : record.holder()),
                        entries.claims().values().stream().map(CopyAddress::holder))
                .distinct()
                .filter(name -> !name.isEmpty() && !name.equals(SnapshotRecord.S3) && !withoutMembers.hasNode(name))
                .toList();
        if (suspects.isEmpty() || !withoutMembers.hasNode(node.name())) {
            return Set.of();
        }
        var membership =
                new Membership(nodes, Attempt.of(scope.members()).value().orElse(List.of()));
        return suspects.stream()
                .filter(name -> membership.hasLeft(name, node.name()))
                .collect(toSet());
    }

    private String holderIn(Storage storage) {
        return storage == Storage.S3 ? SnapshotRecord.S3 : node.name();
    }
}
