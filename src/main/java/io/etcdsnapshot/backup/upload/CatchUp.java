package io.etcdsnapshot.backup.upload;

import io.etcdsnapshot.backup.ChangeLog;
import io.etcdsnapshot.backup.Destination;
import io.etcdsnapshot.backup.LockedChange;
import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.backup.prune.RetentionCheck;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.Snapshot;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.store.Store;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * After a scheduled save, sends each store that has taken the new snapshot the earlier ones of its series that it lacks, from the
 * node's disk. The save has succeeded by then, so any trouble is only worth a warning.
 */
public record CatchUp(
        List<Destination> destinations,
        RetentionCheck retention,
        CopyChecker checker,
        LockedChange change,
        Reporter reporter) {
    /** No further copy is begun after this, so that the timer's next save is on time. */
    private static final Duration LIMIT = Duration.ofMinutes(30);

    /** Long enough for a save that is waiting to take the store's lock. It then does the rest. */
    private static final Duration GAP = Duration.ofMillis(200);

    public void after(Outcome save) {
        var changes = new ChangeLog(reporter.withoutEvents(), false);
        long start = System.nanoTime();
        for (Destination destination : destinations) {
            Store store = destination.store();
            var tried = new HashSet<String>();
            save.saved().stream()
                    .filter(copy -> copy.store().equals(store.id()))
                    .findFirst()
                    .ifPresent(newest -> {
                        // Keys that may only write cannot tell what is missing.
                        while (System.nanoTime() - start < LIMIT.toNanos()
                                && !changes.hasFailed(store)
                                && reporter.attempt(
                                                "catching " + store.id() + " up",
                                                () -> change.ifFree(
                                                        store, () -> sendNext(destination, newest, tried, changes)))
                                        .orElse(false)) {
                            Interrupted.sleep(GAP);
                        }
                    });
        }
        changes.outcome()
                .failures()
                .forEach(failure -> reporter.warn("An earlier snapshot could not be sent: " + failure.sentence()));
        if (changes.outcome().saved().stream().anyMatch(copy -> copy.store().isBuiltIn())) {
            change.updateRecords(changes);
        }
    }

    /** Returns false if nothing is left to send. */
    private boolean sendNext(Destination destination, Copy newest, Set<String> tried, ChangeLog changes) {
        Store store = destination.store();
        Catalog catalog = retention.catalog();
        List<StoredCopy> stored = catalog.afresh(store);
        stored.forEach(copy -> tried.add(copy.name().stem()));
        var ours = new Lazy<>(retention.own()::lineage);
        List<StoredCopy> earlier = catalog.afresh(catalog.stores().local()).stream()
                .filter(copy -> copy.name().seriesAndNode().equals(newest.name().seriesAndNode())
                        && copy.name().time().filter(newest.created()::isAfter).isPresent()
                        && !tried.contains(copy.name().stem())
                        && retention.examiner().ownerOf(copy, ours.get()) == Ownership.OURS)
                .toList();
        List<Snapshot> missing = earlier.isEmpty()
                ? List.of()
                : new MissingCopies(retention, reporter.withoutEvents())
                        .in(destination, stored, Snapshot.of(earlier), false);
        if (missing.isEmpty()) {
            return false;
        }
        StoredCopy next = missing.getLast().best();
        tried.add(next.name().stem());
        reporter.info(
                "Sending the earlier snapshot " + next.name() + " to the store " + store.id() + ", which lacks it.");
        var transfer = new CopyTransfer(
                catalog.stores(), retention.own(), retention.examiner(), checker, retention.clock(), reporter);
        Attempt.failureOf(() -> transfer.send(next, store, changes)).ifPresent(changes::failed);
        return true;
    }
}
