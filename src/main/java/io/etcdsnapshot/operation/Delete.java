package io.etcdsnapshot.operation;

import io.etcdsnapshot.snapshot.Snapshot;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.SnapshotStore;
import io.etcdsnapshot.support.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Removes named snapshots from every store that has them. */
public final class Delete {
    public static Outcome run(Resources resources, List<String> arguments, boolean dryRun) {
        // All are checked first, so one bad argument deletes nothing.
        List<Choice> choices = arguments.stream()
                .map(argument -> Choice.of(argument, resources))
                .distinct()
                .toList();
        return Gate.change(resources, dryRun, ledger -> {
            var found = new ArrayList<Snapshot>();
            for (Storage storage : resources.storages()) {
                List<String> names = choices.stream()
                        .filter(choice -> choice.covers(storage))
                        .map(Choice::name)
                        .distinct()
                        .toList();
                if (!names.isEmpty()) {
                    ledger.in(storage, () -> {
                        SnapshotStore store = resources.store(storage);
                        List<Snapshot> copies = Task.map(names, SnapshotStore.WIDTH, store::find).stream()
                                .flatMap(Optional::stream)
                                .toList();
                        found.addAll(copies);
                        Removals.remove(store, copies, ledger, resources.log());
                    });
                }
            }
            for (Choice choice : choices) {
                // Where a store could not be asked, nobody knows whether it is there.
                boolean searched =
                        resources.storages().stream().filter(choice::covers).noneMatch(ledger::hasFailed);
                if (searched && found.stream().noneMatch(choice::matches)) {
                    ledger.notFound(choice.name());
                }
            }
        });
    }

    private Delete() {}
}
