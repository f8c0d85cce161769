package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.OwnCluster;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.os.DirectoryLock;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Orphans;
import io.etcdsnapshot.store.Store;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * What one command that changes snapshots does around its own work. It starts under the node's lock, and gives that up before it
 * waits for any other store. Each of those is changed under a lock of its own.
 */
public final class LockedChange {
    private final NodeLock lock;
    private final Stores stores;
    private final OwnCluster own;
    private final RecordUpdate records;
    private final Clock clock;
    private final Reporter reporter;
    private final Map<Store, Optional<DirectoryLock>> held = new ConcurrentHashMap<>();

    public LockedChange(
            NodeLock lock, Stores stores, OwnCluster own, RecordUpdate records, Clock clock, Reporter reporter) {
        this.lock = lock;
        this.stores = stores;
        this.own = own;
        this.records = records;
        this.clock = clock;
        this.reporter = reporter;
    }

    /** Runs {@code work}, then brings the records up to date. A dry run only reads, so it takes no lock and leaves those alone. */
    public Outcome run(boolean dryRun, Consumer<ChangeLog> work) {
        if (!dryRun) {
            return run(lock::acquire, work);
        }
        var changes = new ChangeLog(reporter, true);
        lock.requireDirectories();
        work.accept(changes);
        return changes.outcome();
    }

    public Outcome run(Supplier<DirectoryLock> nodeLock, Consumer<ChangeLog> work) {
        var changes = new ChangeLog(reporter, false);
        try {
            held.put(stores.local(), Optional.of(nodeLock.get()));
            work.accept(changes);
            leaveNode(changes);
            sweep(stores.local(), changes);
            updateRecords(changes);
            return changes.outcome();
        } finally {
            held.keySet().forEach(this::release);
        }
    }

    public void updateRecords(ChangeLog changes) {
        // A later save may have pruned the local copy during a slow upload.
        records.after(
                changes.recent(copy -> !copy.store().equals(StoreId.LOCAL)
                        || !Files.notExists(stores.local().path(copy.name()))),
                changes.outcome().failures());
    }

    /** Takes a store's lock, unless we hold it. Any thread may. */
    public void hold(Store store) {
        if (!held.containsKey(store)) {
            held.put(
                    store,
                    store.equals(stores.local()) ? Optional.of(lock.acquire()) : lock.acquire(store, lock.limit()));
        }
    }

    /** Does all that is left to do in one store, unless that has failed. Returns why its lock could not be had. */
    public Optional<Failure> in(Store store, ChangeLog changes, Runnable work) {
        if (store.equals(stores.local())) {
            work.run();
            return Optional.empty();
        }
        leaveNode(changes);
        Optional<Failure> unlocked = changes.isDryRun() || changes.hasFailed(store)
                ? Optional.empty()
                : Attempt.failureOf(() -> hold(store));
        unlocked.ifPresent(failure -> changes.failed(store, failure));
        if (!changes.hasFailed(store)) {
            work.run();
        }
        leave(store, changes);
        return unlocked;
    }

    /** For work that may wait for another store, if only to compare with what is there. {@link #hold} takes the lock again. */
    public void leaveNode(ChangeLog changes) {
        if (!stores.configured().isEmpty()) {
            leave(stores.local(), changes);
        }
    }

    /** For work that can be left to whoever has the store now. */
    public <T> T ifFree(Store store, Supplier<T> work) {
        held.put(store, lock.acquire(store, Duration.ZERO));
        try {
            return work.get();
        } finally {
            release(store);
        }
    }

    /** Tidies a store up, if we hold its lock, and gives that up. */
    private void leave(Store store, ChangeLog changes) {
        sweep(store, changes);
        release(store);
    }

    private void sweep(Store store, ChangeLog changes) {
        if (held.getOrDefault(store, Optional.empty()).isPresent()
                && stores.isChosen(store)
                && !changes.hasFailed(store)) {
            Attempt.failureOf(() -> store.sweep(new Orphans(() -> own.lineage().origin(), clock.instant())))
                    .ifPresent(failure ->
                            reporter.debug("Cannot look for what earlier runs have left: " + failure.sentence()));
        }
    }

    private void release(Store store) {
        Optional<DirectoryLock> given = held.remove(store);
        if (given != null) {
            given.ifPresent(DirectoryLock::close);
        }
    }
}
