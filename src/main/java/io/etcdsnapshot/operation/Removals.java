package io.etcdsnapshot.operation;

import io.etcdsnapshot.snapshot.Snapshot;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.SnapshotStore;
import io.etcdsnapshot.support.Attempt;
import io.etcdsnapshot.support.Failure;
import io.etcdsnapshot.support.Interrupted;
import io.etcdsnapshot.support.Log;
import io.etcdsnapshot.support.Task;
import io.etcdsnapshot.support.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Gatherers;

/** Removes snapshots from one store, and goes on past those that will not go. */
final class Removals {
    private static final int BATCH = 64;

    static void remove(SnapshotStore store, List<Snapshot> snapshots, Ledger ledger, Log log) {
        if (ledger.isDryRun()) {
            snapshots.forEach(ledger::deleted);
            return;
        }
        var failures = new LinkedHashMap<String, Failure>();
        int hidden = 0;
        boolean local = store.storage() == Storage.LOCAL;
        // In batches, so that an interrupted run has reported nearly all that it removed.
        for (List<Snapshot> batch : snapshots.stream()
                .gather(Gatherers.windowFixed(local ? 1 : BATCH))
                .toList()) {
            Interrupted.check();
            List<Attempt<SnapshotStore.Removal>> results =
                    Task.map(batch, SnapshotStore.WIDTH, snapshot -> Attempt.of(() -> store.remove(snapshot)));
            for (int i = 0; i < batch.size(); i++) {
                Snapshot snapshot = batch.get(i);
                switch (results.get(i)) {
                    case Attempt.Failed<SnapshotStore.Removal>(var failure) -> failures.put(snapshot.name(), failure);
                    case Attempt.Succeeded<SnapshotStore.Removal>(var removal) -> {
                        log.info(
                                local
                                        ? "Removing local snapshot "
                                                + snapshot.location().substring("file://".length())
                                        : "Removing S3 snapshot: " + snapshot.location());
                        ledger.deleted(snapshot);
                        hidden += removal == SnapshotStore.Removal.HIDDEN ? 1 : 0;
                    }
                }
            }
        }
        if (hidden > 0) {
            log.info("The bucket keeps versions, so " + Text.count(hidden, "deleted snapshot")
                    + " will take up space until a lifecycle rule expires the old versions and any lock on them ends.");
        }
        if (!failures.isEmpty()) {
            Failure first = failures.firstEntry().getValue();
            throw Failure.of(
                    "could not delete " + Text.some(List.copyOf(failures.keySet())) + ": " + first.sentence(), first);
        }
    }

    private Removals() {}
}
