package io.etcdsnapshot.backup.upload;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.backup.BackupEvent;
import io.etcdsnapshot.backup.ChangeLog;
import io.etcdsnapshot.backup.Destination;
import io.etcdsnapshot.backup.LockedChange;
import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.backup.prune.RetentionCheck;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.ClusterChoice;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.Lineage;
import io.etcdsnapshot.catalog.Snapshot;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.read.SnapshotOperand;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Sends each remote store the snapshots that it lacks, from the disk or from another store. */
public final class Upload {
    private final List<Destination> destinations;
    private final Catalog catalog;
    private final Stores stores;
    private final MissingCopies missingCopies;
    private final ClusterChoice clusters;
    private final CopyTransfer transfer;
    private final LockedChange change;
    private final Reporter reporter;

    /** @param destinations the stores to send to */
    public Upload(
            List<Destination> destinations,
            RetentionCheck retention,
            CopyChecker checker,
            LockedChange change,
            Reporter reporter) {
        this.destinations = destinations;
        this.catalog = retention.catalog();
        this.stores = catalog.stores();
        this.missingCopies = new MissingCopies(retention, reporter);
        this.clusters = new ClusterChoice(retention.own(), retention.examiner(), reporter);
        this.transfer =
                new CopyTransfer(stores, retention.own(), retention.examiner(), checker, retention.clock(), reporter);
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
            change.leaveNode(changes);
            Map<Store, List<StoredCopy>> held = listAll(changes);
            List<StoredCopy> chosen = operands.isEmpty()
                    ? held.entrySet().stream()
                            .flatMap(each -> ours(each.getKey(), each.getValue(), changes).stream())
                            .toList()
                    : pick(
                            operands,
                            held.values().stream().flatMap(List::stream).toList(),
                            changes);
            List<Snapshot> snapshots =
                    Snapshot.of(chosen.stream().sorted(StoredCopy.OLDEST_FIRST).toList());
            for (Destination destination : destinations) {
                Store store = destination.store();
                // Whoever had its lock may have changed it.
                var _ = change.in(
                        store,
                        changes,
                        () -> Attempt.failureOf(() -> sendAll(
                                        missingCopies.in(
                                                destination, catalog.afresh(store), snapshots, !operands.isEmpty()),
                                        store,
                                        changes))
                                .ifPresent(failure -> changes.failed(store, failure)));
            }
        });
    }

    /** Without the stores that cannot be listed. */
    private Map<Store, List<StoredCopy>> listAll(ChangeLog changes) {
        var held = new LinkedHashMap<Store, List<StoredCopy>>(Map.of(stores.local(), catalog.afresh(stores.local())));
        for (Store store : stores.remote()) {
            Attempt.failureOf(() -> held.put(store, catalog.afresh(store)))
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
    private List<StoredCopy> ours(Store store, List<StoredCopy> copies, ChangeLog changes) {
        if (store.equals(stores.local())) {
            return copies;
        } else if (destinations.stream().map(Destination::store).allMatch(store::equals)) {
            return List.of();
        }
        List<StoredCopy> dated =
                copies.stream().filter(copy -> copy.name().time().isPresent()).toList();
        Optional<Failure> silent = Attempt.of(() -> Task.map(dated, store.parallelism(), StoredCopy::origin))
                .failure();
        if (silent.isPresent()) {
            unreadable(store, silent.get(), changes);
            return List.of();
        }
        Optional<Lineage> cluster = reporter.attempt(
                "a cluster to send", () -> clusters.among(dated, Optional.empty(), ClusterChoice.Purpose.WATCH));
        List<StoredCopy> ours = dated.stream()
                .filter(copy -> cluster.filter(known -> clusters.examiner().ownerOf(copy, known) == Ownership.OURS)
                        .isPresent())
                .toList();
        if (ours.size() < dated.size()) {
            reporter.info("Skipping " + Text.count(dated.size() - ours.size(), "snapshot") + " in " + store.id()
                    + " that may be of another cluster. Name one to send it all the same.");
        }
        return ours;
    }

    private static List<StoredCopy> pick(
            List<SnapshotOperand.Stored> operands, List<StoredCopy> copies, ChangeLog changes) {
        operands.stream()
                .filter(operand -> copies.stream().map(StoredCopy::copy).noneMatch(operand::matches))
                .forEach(operand -> changes.failed(operand.notFound()));
        return copies.stream()
                .filter(copy -> operands.stream().anyMatch(operand -> operand.matches(copy.copy())))
                .toList();
    }

    /** Newest first, since that is the one most missed if the store fails again. */
    private void sendAll(List<Snapshot> missing, Store store, ChangeLog changes) {
        if (missing.isEmpty()) {
            reporter.report(new BackupEvent.NothingToUpload(store.id()));
        }
        // A store whose keys are unusable is one fault, not one for each snapshot.
        stores.formatOf(store)
                .recipients()
                .flatMap(recipients -> Attempt.of(recipients).failure())
                .ifPresent(failure -> changes.failed(store, failure));
        for (Snapshot snapshot : missing.reversed()) {
            if (!changes.hasFailed(store)) {
                // Those that would need an identity come last.
                List<StoredCopy> sources = snapshot.copies().stream()
                        .sorted(comparing(copy -> Attempt.of(() -> transfer.nameIn(store, copy))
                                .failure()
                                .isPresent()))
                        .toList();
                Attempt.failureOf(() -> new Snapshot(snapshot.name(), sources)
                                .fromAny(copy -> send(copy, store, changes), reporter))
                        .ifPresent(changes::failed);
            }
        }
        if (missing.isEmpty() && destinations.size() > 1 && !changes.hasFailed(store)) {
            changes.oneStoreIsDone();
        }
    }

    private SnapshotName send(StoredCopy copy, Store store, ChangeLog changes) {
        SnapshotName name = transfer.nameIn(store, copy);
        if (changes.isDryRun()) {
            changes.wouldSave(
                    new Copy(store.id(), name, store.location(name), copy.copy().size(), copy.created()));
        } else {
            transfer.send(copy, store, changes);
        }
        return name;
    }
}
