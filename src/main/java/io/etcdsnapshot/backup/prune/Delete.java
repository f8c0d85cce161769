package io.etcdsnapshot.backup.prune;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.backup.ChangeLog;
import io.etcdsnapshot.backup.LockedChange;
import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.read.SnapshotOperand;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Removes named snapshots from every store that has them. */
public record Delete(Stores stores, LockedChange change, Reporter reporter) {

    public Outcome run(List<String> arguments, boolean dryRun) {
        List<SnapshotOperand.Stored> operands = SnapshotOperand.parseStored(arguments, stores);
        operands.forEach(Delete::requireOneStore);
        return change.run(dryRun, changes -> {
            var found = new ArrayList<Copy>();
            for (Store store : stores.all()) {
                List<SnapshotOperand.Stored> covering = operands.stream()
                        .filter(operand -> operand.covers(store.id()))
                        .toList();
                if (!covering.isEmpty()) {
                    var _ = change.in(
                            store,
                            changes,
                            () -> changes.in(store, () -> {
                                List<Copy> copies = copiesIn(store, covering);
                                found.addAll(copies);
                                remove(store, copies, covering, changes);
                            }));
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

    private static void requireOneStore(SnapshotOperand.Stored operand) {
        if (operand.only().size() > 1) {
            throw Failure.usage(
                    "the location of " + operand.name() + " reads the same in the stores "
                            + operand.only().stream().map(StoreId::text).collect(joining(" and ")),
                    "choose one with --store");
        }
    }

    /** A store with formats of its own gives a snapshot other suffixes. In any other, only the very name is meant. */
    private List<Copy> copiesIn(Store store, List<SnapshotOperand.Stored> operands) {
        if (!stores.formatOf(store).isVerbatim()) {
            return store.list().stream()
                    .filter(copy -> operands.stream().anyMatch(operand -> operand.matches(copy)))
                    .toList();
        }
        List<SnapshotName> names =
                operands.stream().map(SnapshotOperand.Stored::name).distinct().toList();
        Stream<Copy> named =
                Task.map(names, store.parallelism(), store::find).stream().flatMap(Optional::stream);
        return Stream.concat(named, store.equals(stores.local()) ? Stream.empty() : encryptedEarlier(store, operands))
                .distinct()
                .toList();
    }

    /** A run with {@code --encrypt-to} may have made the bucket's copy. Its summary tells it from a file of the operator's. */
    private static Stream<Copy> encryptedEarlier(Store store, List<SnapshotOperand.Stored> operands) {
        List<SnapshotName> names = operands.stream()
                .filter(operand -> operand.only().isEmpty() && operand.name().isServersFormat())
                .map(operand -> operand.name().with(Suffix.AGE))
                .toList();
        return Task.map(names, store.parallelism(), store::find).stream()
                .flatMap(Optional::stream)
                .filter(copy -> store.summary(copy).isPresent());
    }

    private void remove(Store store, List<Copy> copies, List<SnapshotOperand.Stored> operands, ChangeLog changes) {
        if (!stores.formatOf(store).appendOnly()) {
            Removals.remove(store, copies, changes, reporter);
            return;
        }
        for (Copy copy : copies) {
            boolean singledOut = !stores.chosen().isEmpty()
                    || operands.stream().anyMatch(operand -> !operand.only().isEmpty() && operand.matches(copy));
            if (singledOut) {
                throw Failure.of(copy.location() + " was not deleted, because its store is append-only");
            } else {
                reporter.warn(copy.location() + " stays, because the store " + copy.store() + " is append-only.");
            }
        }
    }
}
