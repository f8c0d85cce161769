package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.Stores;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Removes named snapshots from every store that has them. */
public final class Delete {
    private final Stores stores;
    private final LockedChange change;
    private final Reporter reporter;

    public Delete(Stores stores, LockedChange change, Reporter reporter) {
        this.stores = stores;
        this.change = change;
        this.reporter = reporter;
    }

    public Outcome run(List<String> arguments, boolean dryRun) {
        List<SnapshotOperand.Stored> operands = SnapshotOperand.parseStored(arguments, stores);
        return change.run(dryRun, changes -> {
            var found = new ArrayList<Copy>();
            for (Store store : stores.all()) {
                List<SnapshotName> names = operands.stream()
                        .filter(operand -> operand.covers(store.id()))
                        .map(SnapshotOperand.Stored::name)
                        .distinct()
                        .toList();
                if (!names.isEmpty()) {
                    changes.in(store, () -> {
                        List<Copy> copies = Task.map(names, store.parallelism(), store::find).stream()
                                .flatMap(Optional::stream)
                                .toList();
                        found.addAll(copies);
                        Removals.remove(store, copies, changes, reporter);
                    });
                }
            }
            for (SnapshotOperand.Stored operand : operands) {
                // Where a store could not be asked, nobody knows whether it is there.
                boolean searched = stores.all().stream()
                        .filter(store -> operand.covers(store.id()))
                        .noneMatch(changes::hasFailed);
                if (searched && found.stream().noneMatch(operand::matches)) {
                    changes.notFound(operand.name());
                }
            }
        });
    }
}
