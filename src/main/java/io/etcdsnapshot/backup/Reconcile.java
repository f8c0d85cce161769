package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.config.RecordKeeping;
import io.etcdsnapshot.kube.ClusterFacts;
import io.etcdsnapshot.os.DirectoryLock;
import io.etcdsnapshot.records.RecentChanges;
import io.etcdsnapshot.records.Reconciler;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Brings the cluster's records up to date, on demand or after a change. */
public record Reconcile(
        Reconciler reconciler,
        Supplier<RecordKeeping> keeping,
        Supplier<ClusterFacts> facts,
        Stores stores,
        NodeLock lock,
        Reporter reporter)
        implements RecordUpdate {

    public Reconciler.Result run(boolean dryRun) {
        if (keeping.get() == RecordKeeping.TURNED_OFF) {
            throw Failure.usage("reconcile has nothing to do under --no-records", "leave that out");
        } else if (keeping.get() == RecordKeeping.UNKNOWN_TO_SERVER) {
            throw Failure.of("reconcile has nothing to do, since a server on SQLite keeps no records of snapshots");
        }
        stores.local().requireDirectory();
        Map<StoreId, Failure> unusable = unusableStores();
        RecentChanges none = RecentChanges.NONE.alsoOutOfReach(unusable.keySet());
        Reconciler.Result result;
        if (dryRun) {
            result = reconciler.preview(none);
        } else {
            try (DirectoryLock held = lock.acquire()) {
                if (!stores.remote().isEmpty()) {
                    held.close(); // A slow bucket must not hold up a save.
                }
                result = reconciler.run(none);
            }
        }
        return new Reconciler.Result(
                result.steps(),
                result.entries(),
                Stream.concat(unusable.values().stream(), result.failures().stream())
                        .toList());
    }

    /** Whatever goes wrong here is worth one warning and no more. */
    @Override
    public void after(RecentChanges changes, List<Failure> told) {
        if (keeping.get() != RecordKeeping.ON) {
            reporter.debug("Skipping the cluster's records: " + keeping.get());
            return;
        }
        Map<StoreId, Failure> unusable = unusableStores();
        unusable.forEach((store, why) -> reporter.debug("Skipping the records of " + store + ": " + why.sentence()));
        var trouble = new ArrayList<Failure>();
        try {
            Reconciler.Result result = reconciler.run(changes.alsoOutOfReach(unusable.keySet()));
            result.steps()
                    .forEach(step ->
                            reporter.debug(step.getClass().getSimpleName() + " ETCDSnapshotFile " + step.name()));
            trouble.addAll(result.failures());
        } catch (Failure e) {
            trouble.add(e);
        }
        facts.get().trouble().ifPresent(trouble::add);
        if (!trouble.isEmpty() && !told.contains(trouble.getFirst())) {
            reporter.report(new BackupEvent.RecordsOutOfDate(trouble.getFirst()));
        }
    }

    private Map<StoreId, Failure> unusableStores() {
        var unusable = new TreeMap<StoreId, Failure>();
        for (Store store : stores.all()) {
            Attempt.of(store::prefix).failure().ifPresent(failure -> unusable.put(store.id(), failure));
        }
        return unusable;
    }
}
