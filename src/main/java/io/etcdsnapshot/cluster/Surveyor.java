package io.etcdsnapshot.cluster;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.node.Node;
import io.etcdsnapshot.snapshot.Snapshot;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.SnapshotStore;
import io.etcdsnapshot.support.Attempt;
import io.etcdsnapshot.support.Failure;
import io.etcdsnapshot.support.Task;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Gathers a {@link Survey}. It changes nothing. */
final class Surveyor {
    private final Node node;
    private final Reconciler.Scope scope;
    private final News news;
    private final List<Failure> unlisted = new ArrayList<>();
    private final List<SnapshotRecord> wanted = new ArrayList<>();
    private final Set<Claim> absent = new HashSet<>();
    private final Set<Claim> justDeleted;

    Surveyor(Node node, Reconciler.Scope scope, News news) {
        this.node = node;
        this.scope = scope;
        this.news = news;
        this.justDeleted = news.deleted().stream()
                .map(snapshot -> new Claim(holderIn(snapshot.storage()), snapshot.location()))
                .collect(toSet());
    }

    /** The records must have been read first: a listing older than they are would condemn another node's new one. */
    Survey survey(List<StoredRecord> records, ConfigMapEntries entries, List<ClusterNode> nodes, Instant now) {
        Set<Claim> claims = Stream.concat(
                        records.stream()
                                .filter(record -> record.content().error().isEmpty())
                                .map(Claim::of),
                        entries.claims().values().stream())
                .collect(toSet());
        for (SnapshotStore store : scope.stores()) {
            Attempt.failureOf(() -> survey(store, records, claims, entries)).ifPresent(unlisted::add);
        }
        // What this run saved is recorded even where its credentials may not list. It never outranks a listing.
        Set<String> names = wanted.stream().map(SnapshotRecord::name).collect(toSet());
        news.records().stream()
                .filter(record -> !names.contains(record.name()) && !justDeleted.contains(Claim.of(record)))
                .forEach(wanted::add);

        Set<String> departed = departed(records, entries, nodes);
        return new Survey(node.name(), now, records, wanted, absent, justDeleted, departed, scope.bucketPrefix());
    }

    /** Why each store that was left out could not be listed. */
    List<Failure> unlisted() {
        return List.copyOf(unlisted);
    }

    private void survey(SnapshotStore store, List<StoredRecord> records, Set<Claim> claims, ConfigMapEntries entries) {
        String holder = holderIn(store.storage());
        List<Snapshot> listed = store.list();
        Map<String, SnapshotRecord> known = known(store, records);
        List<SnapshotRecord> described = Task.map(
                        listed,
                        SnapshotStore.WIDTH,
                        snapshot -> Optional.ofNullable(known.get(snapshot.location()))
                                .filter(record -> record.size() == snapshot.size())
                                .or(() -> SnapshotRecord.discover(store, snapshot, node)
                                        .map(entries::lendMetadataTo)))
                .stream()
                .flatMap(Optional::stream)
                .toList();

        Set<String> locations = listed.stream().map(Snapshot::location).collect(toSet());
        List<Claim> doubtful = claims.stream()
                .filter(claim -> claim.holder().equals(holder) && !locations.contains(claim.location()))
                .toList();
        List<Optional<Claim>> gone = Task.map(
                doubtful,
                SnapshotStore.WIDTH,
                claim -> store.nameAt(claim.location())
                        .filter(name -> justDeleted.contains(claim) || !store.holds(name))
                        .map(_ -> claim));

        wanted.addAll(described);
        gone.forEach(claim -> claim.ifPresent(absent::add));
    }

    /** The snapshots, by location, that need no request to describe: ours of this run, and objects on record. */
    private Map<String, SnapshotRecord> known(SnapshotStore store, List<StoredRecord> records) {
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
        var withoutMembers = new Roster(nodes, List.of());
        List<String> suspects = Stream.concat(
                        records.stream()
                                .map(record -> record.awaitsController()
                                        ? record.content().node()
                                        : record.holder()),
                        entries.claims().values().stream().map(Claim::holder))
                .distinct()
                .filter(name -> !name.isEmpty() && !name.equals(SnapshotRecord.S3) && !withoutMembers.hasNode(name))
                .toList();
        if (suspects.isEmpty() || !withoutMembers.hasNode(node.name())) {
            return Set.of();
        }
        var roster = new Roster(nodes, Attempt.of(scope.members()).value().orElse(List.of()));
        return suspects.stream()
                .filter(name -> roster.hasLeft(name, node.name()))
                .collect(toSet());
    }

    private String holderIn(Storage storage) {
        return storage == Storage.S3 ? SnapshotRecord.S3 : node.name();
    }
}
