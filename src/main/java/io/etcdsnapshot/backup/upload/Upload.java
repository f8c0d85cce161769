package io.etcdsnapshot.backup.upload;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.backup.BackupEvent;
import io.etcdsnapshot.backup.ChangeLog;
import io.etcdsnapshot.backup.Destination;
import io.etcdsnapshot.backup.LockedChange;
import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.NodeIdentity;
import io.etcdsnapshot.catalog.OwnCluster;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.read.SnapshotOperand;
import io.etcdsnapshot.retention.Ownership;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.Store;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Sends each remote store the snapshots that it lacks, from the disk or from another store. */
public final class Upload {
    private final Stores stores;
    private final List<Destination> destinations;
    private final MissingCopies missingCopies;
    private final OwnCluster own;
    private final CopyTransfer transfer;
    private final LockedChange change;
    private final Reporter reporter;

    /** @param destinations the stores to send to */
    public Upload(
            Stores stores,
            List<Destination> destinations,
            NodeIdentity self,
            OwnCluster own,
            CopyChecker checker,
            LockedChange change,
            Clock clock,
            Reporter reporter) {
        this.stores = stores;
        this.destinations = destinations;
        this.missingCopies = new MissingCopies(stores, self, own, clock, reporter);
        this.own = own;
        this.transfer = new CopyTransfer(stores, self, own, checker, clock, reporter);
        this.change = change;
        this.reporter = reporter;
    }

    /** Sends the named snapshots, or without names all that retention would keep. */
    public Outcome run(List<String> arguments, boolean dryRun) {
        if (destinations.isEmpty()) {
            throw Failure.usage(
                    "upload needs S3, which is off", "add --s3 and its options, or name a store in the config");
        }
        List<SnapshotOperand.Stored> operands = SnapshotOperand.parseStored(arguments, stores);
        return change.run(dryRun, changes -> {
            Map<Store, List<Copy>> held = listAll(changes);
            List<Copy> chosen = operands.isEmpty()
                    ? held.entrySet().stream()
                            .flatMap(each -> ours(each.getKey(), each.getValue(), changes).stream())
                            .toList()
                    : pick(
                            operands,
                            held.values().stream().flatMap(List::stream).toList(),
                            changes);
            // Of each snapshot the local copy comes first, and the encrypted ones last.
            Map<String, List<Copy>> twins = chosen.stream()
                    .sorted(comparing(Copy::created)
                            .thenComparing(copy -> copy.name().isEncrypted())
                            .thenComparing(Copy::store)
                            .thenComparing(Copy::name))
                    .collect(groupingBy(copy -> copy.name().stem(), LinkedHashMap::new, Collectors.toList()));
            for (Destination destination : destinations) {
                List<Copy> stored = held.get(destination.store());
                if (stored != null) {
                    switch (Attempt.of(
                            () -> missingCopies.in(destination, stored, twins.values(), !operands.isEmpty()))) {
                        case Attempt.Failed<List<Copy>>(var failure) -> changes.failed(destination.store(), failure);
                        case Attempt.Succeeded<List<Copy>>(var missing) ->
                            sendAll(missing, twins, destination.store(), changes);
                    }
                }
            }
        });
    }

    /** Without the stores that cannot be listed. */
    private Map<Store, List<Copy>> listAll(ChangeLog changes) {
        var held = new LinkedHashMap<Store, List<Copy>>(
                Map.of(stores.local(), stores.local().list()));
        for (Store store : stores.remote()) {
            Attempt.failureOf(() -> held.put(store, store.list()))
                    .ifPresent(failure -> unreadable(store, failure, changes));
        }
        return held;
    }

    /** A store that is only a source is not what the operator asked about. */
    private void unreadable(Store store, Failure failure, ChangeLog changes) {
        if (destinations.stream().map(Destination::store).anyMatch(store::equals)) {
            changes.failed(store, failure);
        } else {
            reporter.warn("Going on without one source of snapshots: "
                    + store.id().blame(failure).sentence());
        }
    }

    /** All that lies on this node's disk is its to send. A remote store may be shared with others. */
    private List<Copy> ours(Store store, List<Copy> copies, ChangeLog changes) {
        if (store.equals(stores.local())) {
            return copies;
        } else if (destinations.stream().map(Destination::store).allMatch(store::equals)) {
            return List.of();
        }
        List<Copy> dated =
                copies.stream().filter(copy -> copy.name().time().isPresent()).toList();
        Attempt<List<Origin>> origins = Attempt.of(() -> Task.map(dated, store.parallelism(), store::takenBy));
        origins.failure().ifPresent(failure -> unreadable(store, failure, changes));
        return origins.value().map(found -> ours(store, dated, found)).orElse(List.of());
    }

    private List<Copy> ours(Store store, List<Copy> copies, List<Origin> origins) {
        String id = own.id(origins);
        // A machine that only looks after the stores has no cluster of its own, and takes the one that there is.
        boolean all = id.isEmpty()
                && origins.stream()
                                .map(Origin::clusterId)
                                .filter(not(String::isEmpty))
                                .distinct()
                                .count()
                        == 1
                && origins.stream().allMatch(origin -> Ownership.mayShareToken(own.us(), origin));
        List<Copy> ours = IntStream.range(0, copies.size())
                .filter(i -> all || own.owns(id, origins.get(i)))
                .mapToObj(copies::get)
                .toList();
        if (ours.size() < copies.size()) {
            reporter.report(new BackupEvent.SkippedAsForeign(store.id(), copies.size() - ours.size()));
        }
        return ours;
    }

    private static List<Copy> pick(List<SnapshotOperand.Stored> operands, List<Copy> copies, ChangeLog changes) {
        operands.stream()
                .filter(operand -> copies.stream().noneMatch(operand::matches))
                .forEach(operand -> changes.failed(operand.notFound()));
        return copies.stream()
                .filter(copy -> operands.stream().anyMatch(operand -> operand.matches(copy)))
                .toList();
    }

    /** Newest first, since that is the one most missed if the store fails again. */
    private void sendAll(List<Copy> missing, Map<String, List<Copy>> twins, Store store, ChangeLog changes) {
        if (missing.isEmpty()) {
            reporter.report(new BackupEvent.NothingToUpload(store.id()));
        }
        // A store whose keys are unusable is one fault, not one for each snapshot.
        stores.formatOf(store)
                .recipients()
                .flatMap(recipients -> Attempt.of(recipients).failure())
                .ifPresent(failure -> changes.failed(store, failure));
        for (Copy first : missing.reversed()) {
            if (!changes.hasFailed(store)) {
                sendAny(
                        MissingCopies.withStandIns(
                                first, twins.getOrDefault(first.name().stem(), List.of(first))),
                        store,
                        changes);
            }
        }
        if (missing.isEmpty() && destinations.size() > 1 && !changes.hasFailed(store)) {
            changes.oneStoreIsDone();
        }
    }

    /** Tries one snapshot's copies in turn, with those that would need an identity last. */
    private void sendAny(List<Copy> twins, Store store, ChangeLog changes) {
        Optional<Failure> failure = Optional.empty();
        for (Copy copy : twins.stream()
                .filter(twin -> !twin.store().equals(store.id()))
                .sorted(comparing(twin ->
                        Attempt.of(() -> transfer.nameIn(store, twin)).failure().isPresent()))
                .toList()) {
            failure.ifPresent(cause -> reporter.warn("Trying " + copy.location() + ": " + cause.sentence()));
            failure = Attempt.failureOf(() -> send(copy, store, changes));
            if (failure.isEmpty()) {
                return;
            }
        }
        failure.ifPresent(changes::failed);
    }

    private void send(Copy copy, Store store, ChangeLog changes) {
        SnapshotName name = transfer.nameIn(store, copy);
        if (changes.isDryRun()) {
            changes.wouldSave(new Copy(store.id(), name, store.location(name), copy.size(), copy.created()));
        } else {
            transfer.send(copy, store, changes);
        }
    }
}
