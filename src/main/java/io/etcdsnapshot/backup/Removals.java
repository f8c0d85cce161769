package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Log;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Gatherers;

/** Removes snapshots from one store, and goes on past those that will not go. */
final class Removals {
    private static final int BATCH = 64;

    static void remove(Store store, List<Copy> snapshots, ChangeLog ledger, Log log) {
        if (ledger.isDryRun()) {
            snapshots.forEach(ledger::deleted);
            return;
        }
        var failures = new LinkedHashMap<String, Failure>();
        int hidden = 0;
        boolean local = store.storage() == Storage.LOCAL;
        // In batches, so that an interrupted run has reported nearly all that it removed.
        for (List<Copy> batch : snapshots.stream()
                .gather(Gatherers.windowFixed(local ? 1 : BATCH))
                .toList()) {
            Interrupted.check();
            List<Attempt<Store.Removal>> results =
                    Task.map(batch, Store.WIDTH, snapshot -> Attempt.of(() -> store.remove(snapshot)));
            for (int i = 0; i < batch.size(); i++) {
                Copy snapshot = batch.get(i);
                switch (results.get(i)) {
                    case Attempt.Failed<Store.Removal>(var failure) -> failures.put(snapshot.name(), failure);
                    case Attempt.Succeeded<Store.Removal>(var removal) -> {
                        log.info(
                                local
                                        ? "Removing local snapshot "
                                                + snapshot.location().substring("file://".length())
                                        : "Removing S3 snapshot: " + snapshot.location());
                        ledger.deleted(snapshot);
                        hidden += removal == Store.Removal.HIDDEN ? 1 : 0;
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
