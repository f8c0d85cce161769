package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.store.RemoteStore;
import java.util.List;
import java.util.function.Consumer;

/** What {@code prune}, {@code delete} and {@code upload} do around their own work. */
public final class LockedChange {
    private final NodeLock lock;
    private final List<RemoteStore> remote;
    private final RecordUpdate records;
    private final Reporter reporter;

    public LockedChange(NodeLock lock, List<RemoteStore> remote, RecordUpdate records, Reporter reporter) {
        this.lock = lock;
        this.remote = remote;
        this.records = records;
        this.reporter = reporter;
    }

    /** Runs {@code work} under the lock, then brings the records up to date. A dry run only reads, so does neither. */
    Outcome run(boolean dryRun, Consumer<ChangeLog> work) {
        var changes = new ChangeLog(reporter, dryRun);
        if (dryRun) {
            lock.requireDirectories();
            work.accept(changes);
            return changes.outcome();
        }
        try (var _ = lock.acquire()) {
            work.accept(changes);
            for (RemoteStore store : remote) {
                if (!changes.hasFailed(store)) {
                    Attempt.failureOf(store::abortLeftovers)
                            .ifPresent(failure ->
                                    reporter.debug("Cannot look for crashed uploads: " + failure.sentence()));
                }
            }
            records.after(changes.recent(), changes.outcome().failures());
        }
        return changes.outcome();
    }
}
