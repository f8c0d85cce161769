package io.etcdsnapshot.backup;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.Stores;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A snapshot as the operator named it. */
sealed interface SnapshotOperand {
    /** The newest good one. */
    record Latest() implements SnapshotOperand {}

    /** A file that is in no store. */
    record AnyFile(Path path) implements SnapshotOperand {}

    /**
     * By its name, which means each copy, or by the location of one.
     *
     * @param only the store that a location points into
     */
    record Stored(SnapshotName name, Optional<StoreId> only) implements SnapshotOperand {
        boolean covers(StoreId store) {
            return only.map(store::equals).orElse(true);
        }

        boolean matches(Copy copy) {
            return covers(copy.store()) && copy.name().equals(name);
        }

        Failure notFound() {
            return Failure.of("there is no snapshot " + name, "`etcd-snapshot list` shows the names");
        }
    }

    /** For the commands that only read. */
    static SnapshotOperand parse(String argument, Stores stores, Host host) {
        if (argument.equals("latest")) {
            return new Latest();
        }
        Optional<Stored> stored = inStores(argument, stores);
        if (stored.isPresent()) {
            return stored.get();
        }
        String path = argument.startsWith("file://") ? argument.substring("file://".length()) : argument;
        if (path.isEmpty() || path.matches("(?s)\\w+://.*")) {
            throw outside(argument, stores);
        }
        return new AnyFile(host.workingDirectory().resolve(path));
    }

    /** For the commands that change a store. All are checked before any is used, so one bad argument changes nothing. */
    static List<Stored> parseStored(List<String> arguments, Stores stores) {
        return arguments.stream()
                .map(argument -> inStores(argument, stores).orElseThrow(() -> outside(argument, stores)))
                .distinct()
                .toList();
    }

    private static Optional<Stored> inStores(String argument, Stores stores) {
        if (SnapshotName.isFileName(argument)) {
            return Optional.of(new Stored(SnapshotName.parse(argument), Optional.empty()));
        }
        return candidates(argument, stores).stream()
                .flatMap(store ->
                        store.nameAt(argument).map(name -> new Stored(name, Optional.of(store.id()))).stream())
                .findFirst();
    }

    private static List<Store> candidates(String argument, Stores stores) {
        List<Store> ofScheme = stores.all().stream()
                .filter(store -> argument.startsWith(store.scheme() + "://"))
                .toList();
        if (ofScheme.isEmpty() && argument.startsWith("s3://")) {
            throw Failure.usage(argument + " is in S3, which is off", "add --s3 and its options");
        }
        return ofScheme.isEmpty() ? List.of(stores.local()) : ofScheme;
    }

    private static Failure outside(String argument, Stores stores) {
        return Failure.usage(
                "\"" + argument + "\" is not in "
                        + candidates(argument, stores).stream()
                                .map(Store::prefix)
                                .collect(joining(" or ")),
                "give a snapshot's name or location as `list` prints it");
    }
}
