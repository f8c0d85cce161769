package io.etcdsnapshot.read;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;

/** A snapshot as the operator named it. */
public sealed interface SnapshotOperand {
    /** The newest good one. */
    record Latest() implements SnapshotOperand {}

    /** A file that is in no store. */
    record AnyFile(Path path) implements SnapshotOperand {}

    /**
     * By its name, which means each copy, or by the location of one.
     *
     * @param only the stores that a location points into: more than one if buckets at several endpoints share a name
     * @param version the location, if that is a hidden version's
     */
    record Stored(SnapshotName name, List<StoreId> only, Optional<String> version) implements SnapshotOperand {
        public boolean covers(StoreId store) {
            return only.isEmpty() || only.contains(store);
        }

        public boolean matches(Copy copy) {
            return covers(copy.store())
                    && version.map(copy.location()::equals).orElse(true)
                    && (copy.name().equals(name) || isInAnotherFormat(copy));
        }

        /** A name as a server would give it also stands for the copies that no server would. */
        private boolean isInAnotherFormat(Copy copy) {
            return only.isEmpty()
                    && name.isServersFormat()
                    && name.isTwinOf(copy.name())
                    && !(copy.store().isBuiltIn() && copy.name().isServersFormat());
        }

        public Failure notFound() {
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
            return Optional.of(new Stored(SnapshotName.parse(argument), List.of(), Optional.empty()));
        }
        var names = new LinkedHashMap<StoreId, SnapshotName>();
        var trouble = new ArrayList<Failure>();
        for (Store store : candidates(argument, stores)) {
            Attempt.failureOf(() -> store.nameAt(argument).ifPresent(name -> names.put(store.id(), name)))
                    .map(store.id()::blame)
                    .ifPresent(trouble::add);
        }
        if (names.isEmpty() && !trouble.isEmpty()) {
            throw trouble.getFirst();
        }
        return names.values().stream()
                .findFirst()
                .map(name -> new Stored(
                        name,
                        List.copyOf(names.keySet()),
                        Optional.of(argument).filter(location -> !location.endsWith(name.toString()))));
    }

    private static List<Store> candidates(String argument, Stores stores) {
        List<Store> ofScheme = stores.all().stream()
                .filter(store -> argument.startsWith(store.scheme() + "://"))
                .toList();
        if (ofScheme.isEmpty()
                && argument.startsWith("s3://")
                && stores.remote().isEmpty()) {
            throw Failure.usage(argument + " is in S3, which is off", "add --s3 and its options");
        }
        return ofScheme.isEmpty()
                ? stores.all().stream().filter(Store::isOnDisk).toList()
                : ofScheme;
    }

    private static Failure outside(String argument, Stores stores) {
        return Failure.usage(
                "\"" + argument + "\" is not in "
                        + Optional.of(candidates(argument, stores))
                                .filter(not(List::isEmpty))
                                .map(some -> some.stream().map(Store::prefix).collect(joining(" or ")))
                                .orElse("any store that is in use"),
                "give a snapshot's name or location as `list` prints it");
    }
}
