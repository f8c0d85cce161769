package io.etcdsnapshot.backup.prune;

import io.etcdsnapshot.backup.BackupEvent;
import io.etcdsnapshot.backup.ChangeLog;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Gatherers;

/** Removes copies from one store, and goes on past those that will not go. */
final class Removals {
    static void remove(Store store, List<Copy> copies, ChangeLog changes, Reporter reporter) {
        if (changes.isDryRun()) {
            copies.forEach(changes::deleted);
            return;
        }
        var failures = new LinkedHashMap<String, Failure>();
        int hidden = 0;
        // In batches, so that an interrupted run has reported nearly all that it removed.
        int width = store.parallelism();
        for (List<Copy> batch :
                copies.stream().gather(Gatherers.windowFixed(width * width)).toList()) {
            Interrupted.check();
            List<Attempt<Blobs.Removal>> results = Task.map(batch, width, copy -> Attempt.of(() -> store.remove(copy)));
            for (int i = 0; i < batch.size(); i++) {
                Copy copy = batch.get(i);
                switch (results.get(i)) {
                    case Attempt.Failed<Blobs.Removal>(var failure) ->
                        failures.put(copy.name().toString(), failure);
                    case Attempt.Succeeded<Blobs.Removal>(var removal) -> {
                        changes.deleted(copy);
                        hidden += removal == Blobs.Removal.HIDDEN ? 1 : 0;
                    }
                }
            }
        }
        if (hidden > 0) {
            reporter.report(new BackupEvent.OnlyHidden(store.id(), hidden));
        }
        if (!failures.isEmpty()) {
            throw failures.firstEntry()
                    .getValue()
                    .within("could not delete " + Text.some(List.copyOf(failures.keySet())));
        }
    }

    private Removals() {}
}
