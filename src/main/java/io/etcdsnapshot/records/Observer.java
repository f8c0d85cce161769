package io.etcdsnapshot.records;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.kube.ClusterNode;
import io.etcdsnapshot.kube.Membership;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Gathers one {@link Observation}. It changes nothing. */
final class Observer {
    private final String node;
    private final Predicate<Copy> isForeign;
    private final Supplier<List<Member>> members;
    private final Reporter reporter;

    /** Records for what this run saved, or failed to save. */
    private final List<SnapshotRecord> fresh = new ArrayList<>();

    private final Set<CopyAddress> justDeleted = new HashSet<>();
    private final List<RecordedStore> toList = new ArrayList<>();
    private final List<Failure> unlisted = new ArrayList<>();
    private final List<SnapshotRecord> wanted = new ArrayList<>();
    private final Set<CopyAddress> absent = new HashSet<>();
    private Optional<String> bucketPrefix = Optional.empty();

    Observer(String node, Predicate<Copy> isForeign, Supplier<List<Member>> members, Reporter reporter) {
        this.node = node;
        this.isForeign = isForeign;
        this.members = members;
        this.reporter = reporter;
    }

    /** Takes in what this run did in a store, and has the store listed unless it is known to be out of reach. */
    void include(RecordedStore recorded, RecentChanges changes) {
        StoreId id = recorded.store().id();
        changes.saved().stream()
                .filter(saved -> saved.copy().store().equals(id))
                .map(recorded::recordOf)
                .forEach(fresh::add);
        changes.notSaved().stream()
                .filter(failure -> failure.store().equals(id))
                .map(recorded::recordOf)
                .forEach(fresh::add);
        changes.deleted().stream()
                .filter(copy -> copy.store().equals(id))
                .forEach(copy -> justDeleted.add(new CopyAddress(recorded.holder(), copy.location())));
        if (recorded instanceof RecordedStore.InBucket) {
            bucketPrefix = reporter.attempt("the bucket's folder", recorded.store()::prefix);
        }
        if (!changes.outOfReach().contains(id)) {
            toList.add(recorded);
        }
    }

    /** The records must have been read first: a listing older than they are would condemn another node's new one. */
    Observation observe(List<StoredRecord> records, ConfigMapEntries entries, List<ClusterNode> nodes, Instant now) {
        Collection<CopyAddress> inEntries = entries.addresses().values();
        Set<CopyAddress> addresses = Stream.concat(
                        records.stream()
                                .filter(record -> record.content().error().isEmpty())
                                .map(CopyAddress::of),
                        inEntries.stream())
                .collect(toSet());
        for (RecordedStore store : toList) {
            Attempt.failureOf(() -> list(store, records, addresses, entries)).ifPresent(unlisted::add);
        }
        // What this run saved is recorded even where its credentials may not list. It comes last, and so never outranks
        // a listing.
        fresh.stream()
                .filter(record -> !justDeleted.contains(CopyAddress.of(record)))
                .forEach(wanted::add);
        return new Observation(
                node, now, records, wanted, absent, justDeleted, departed(records, inEntries, nodes), bucketPrefix);
    }

    /** The stores that it tried to list. */
    List<StoreId> stores() {
        return toList.stream().map(recorded -> recorded.store().id()).toList();
    }

    /** Why any of those could not be listed. */
    List<Failure> unlisted() {
        return List.copyOf(unlisted);
    }

    private void list(
            RecordedStore recorded, List<StoredRecord> records, Set<CopyAddress> addresses, ConfigMapEntries entries) {
        Store store = recorded.store();
        List<Copy> listed = store.list();
        var pool = new MetadataPool();
        Map<String, SnapshotRecord> known = known(recorded, records);
        List<Optional<SnapshotRecord>> described = Task.map(
                listed,
                store.parallelism(),
                copy -> Optional.ofNullable(known.get(copy.location()))
                        .filter(record -> record.size() == copy.size())
                        .or(() -> discover(recorded, copy, addresses)
                                .map(entries::lendMetadataTo)
                                .map(found -> found.withMetadata(pool.shared(found.metadata())))));

        Set<String> locations = listed.stream().map(Copy::location).collect(toSet());
        List<CopyAddress> doubtful = addresses.stream()
                .filter(address ->
                        address.holder().equals(recorded.holder()) && !locations.contains(address.location()))
                .toList();
        List<Optional<CopyAddress>> gone = Task.map(
                doubtful,
                store.parallelism(),
                address -> isGone(store, address) ? Optional.of(address) : Optional.empty());

        described.forEach(record -> record.ifPresent(wanted::add));
        gone.forEach(address -> address.ifPresent(absent::add));
    }

    /** Another cluster's copy gets no record from us. One that a server has recorded keeps it, or the two would fight. */
    private Optional<SnapshotRecord> discover(RecordedStore recorded, Copy copy, Set<CopyAddress> onRecord) {
        if (!onRecord.contains(new CopyAddress(recorded.holder(), copy.location())) && isForeign.test(copy)) {
            reporter.debug("Not recording " + copy.location() + ", which is of another cluster");
            return Optional.empty();
        }
        return recorded.discover(copy);
    }

    private boolean isGone(Store store, CopyAddress address) {
        Optional<SnapshotName> name = store.nameAt(address.location());
        return name.isPresent() && (justDeleted.contains(address) || !store.holds(name.get()));
    }

    /** The copies, by location, that need no request to describe: ours of this run, and objects on record. */
    private Map<String, SnapshotRecord> known(RecordedStore recorded, List<StoredRecord> records) {
        Stream<SnapshotRecord> onRecord = switch (recorded) {
            case RecordedStore.OnDisk _ -> Stream.empty();
            case RecordedStore.InBucket _ ->
                records.stream()
                        .filter(record -> record.deleted().isEmpty()
                                && record.name().equals(record.content().name()))
                        .map(StoredRecord::content)
                        // The name digests the uploader. Unless the file's name bears that out, the object is asked.
                        .filter(record -> record.file().contains("-" + record.node() + "-"));
        };
        return Stream.concat(fresh.stream(), onRecord)
                .filter(record -> record.store().equals(recorded.store().id())
                        && record.error().isEmpty())
                .collect(toMap(SnapshotRecord::location, record -> record, (first, _) -> first));
    }

    /** etcd is asked for its members only if some record names a node that has no Node object. */
    private Set<String> departed(
            List<StoredRecord> records, Collection<CopyAddress> inEntries, List<ClusterNode> nodes) {
        var withoutMembers = new Membership(nodes, List.of());
        List<String> strangers = Stream.concat(
                        records.stream()
                                .map(record -> record.awaitsController()
                                        ? record.content().node()
                                        : record.holder()),
                        inEntries.stream().map(CopyAddress::holder))
                .distinct()
                .filter(name -> !name.isEmpty() && !name.equals(SnapshotRecord.S3) && !withoutMembers.hasNode(name))
                .toList();
        if (strangers.isEmpty() || !withoutMembers.hasNode(node)) {
            return Set.of();
        }
        var membership = new Membership(
                nodes, reporter.attempt("etcd's members", members).orElse(List.of()));
        return strangers.stream().filter(name -> membership.hasLeft(name, node)).collect(toSet());
    }
}
