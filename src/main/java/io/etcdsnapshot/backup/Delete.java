package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Removes named snapshots from every store that has them. */
public final class Delete {
    public static Outcome run(Resources resources, List<String> arguments, boolean dryRun) {
        // All are checked first, so one bad argument deletes nothing.
        List<SnapshotOperand> choices = arguments.stream()
                .map(argument -> SnapshotOperand.of(argument, resources))
                .distinct()
                .toList();
        return LockedChange.change(resources, dryRun, ledger -> {
            var found = new ArrayList<Copy>();
            for (Storage storage : resources.storages()) {
                List<String> names = choices.stream()
                        .filter(choice -> choice.covers(storage))
                        .map(SnapshotOperand::name)
                        .distinct()
                        .toList();
                if (!names.isEmpty()) {
                    ledger.in(storage, () -> {
                        Store store = resources.store(storage);
                        List<Copy> copies = Task.map(names, Store.WIDTH, store::find).stream()
                                .flatMap(Optional::stream)
                                .toList();
                        found.addAll(copies);
                        Removals.remove(store, copies, ledger, resources.log());
                    });
                }
            }
            for (SnapshotOperand choice : choices) {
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
