package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.OwnCluster;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.store.Orphans;
import io.etcdsnapshot.store.Store;
import java.time.Clock;
import java.util.function.Consumer;

/** What the commands that change snapshots do around their own work. */
public record LockedChange(
        NodeLock lock, Stores stores, OwnCluster own, RecordUpdate records, Clock clock, Reporter reporter) {

    /** Tidies up after a change, and brings the records up to date. The caller holds the lock. */
    public void finish(ChangeLog changes) {
        var orphans = new Orphans(() -> own.lineage().origin(), clock.instant());
        for (Store store : stores.all()) {
            if (!changes.hasFailed(store) && !stores.formatOf(store).appendOnly()) {
                Attempt.failureOf(() -> store.sweep(orphans))
                        .ifPresent(failure ->
                                reporter.debug("Cannot look for left-over summaries: " + failure.sentence()));
            }
        }
        records.after(changes.recent(), changes.outcome().failures());
    }

    /** Runs {@code work} under the lock, then brings the records up to date. A dry run only reads, so does neither. */
    public Outcome run(boolean dryRun, Consumer<ChangeLog> work) {
        var changes = new ChangeLog(reporter, dryRun);
        if (dryRun) {
            lock.requireDirectories();
            work.accept(changes);
            return changes.outcome();
        }
        try (var _ = lock.acquire()) {
            work.accept(changes);
            finish(changes);
        }
        return changes.outcome();
    }
}
