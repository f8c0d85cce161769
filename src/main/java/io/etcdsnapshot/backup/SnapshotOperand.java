package io.etcdsnapshot.backup;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.Stores;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A snapshot as the operator named it: by its name, which means each copy, or by the location of one.
 *
 * @param only the store that a location points into
 */
record SnapshotOperand(SnapshotName name, Optional<StoreId> only) {
    /** All are checked before any is used, so one bad argument changes nothing. */
    static List<SnapshotOperand> parseAll(List<String> arguments, Stores stores) {
        return arguments.stream()
                .map(argument -> parse(argument, stores))
                .distinct()
                .toList();
    }

    /** Refuses anything that leads out of the stores. */
    static SnapshotOperand parse(String argument, Stores stores) {
        if (SnapshotName.isBare(argument)) {
            return new SnapshotOperand(SnapshotName.parse(argument), Optional.empty());
        }
        List<Store> ofScheme = stores.all().stream()
                .filter(store -> argument.startsWith(store.scheme() + "://"))
                .toList();
        if (ofScheme.isEmpty() && argument.startsWith("s3://")) {
            throw Failure.usage(argument + " is in S3, which is off", "add --s3 and its options");
        }
        List<Store> candidates = ofScheme.isEmpty() ? List.of(stores.local()) : ofScheme;
        for (Store store : candidates) {
            Optional<SnapshotName> name = store.nameAt(argument);
            if (name.isPresent()) {
                return new SnapshotOperand(name.get(), Optional.of(store.id()));
            }
        }
        throw Failure.usage(
                "\"" + argument + "\" is not in "
                        + candidates.stream().map(Store::prefix).collect(joining(" or ")),
                "give a snapshot's name or location as `list` prints it");
    }

    /** The copies that the operands mean. Each operand that matches none is reported. */
    static List<Copy> pick(List<SnapshotOperand> operands, List<Copy> copies, Consumer<Failure> unmatched) {
        for (SnapshotOperand operand : operands) {
            if (copies.stream().noneMatch(operand::matches)) {
                unmatched.accept(
                        Failure.of("there is no snapshot " + operand.name(), "`etcd-snapshot list` shows the names"));
            }
        }
        return copies.stream()
                .filter(copy -> operands.stream().anyMatch(operand -> operand.matches(copy)))
                .toList();
    }

    boolean covers(StoreId store) {
        return only.map(store::equals).orElse(true);
    }

    boolean matches(Copy copy) {
        return covers(copy.store()) && copy.name().equals(name);
    }
}
