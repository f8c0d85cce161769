package io.etcdsnapshot.backup;

import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.records.SnapshotRecord;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Series;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.Store;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * What the stores hold. Reading it takes no lock.
 *
 * @param snapshots oldest first
 * @param failures the stores that could not be listed
 */
public record Catalog(List<Storage> storages, List<Copy> snapshots, Map<Storage, Failure> failures) {
    /** Narrows a command to one series, one store, or both. */
    public record Filter(Optional<String> series, Optional<Storage> storage) {
        public static final Filter NONE = new Filter(Optional.empty(), Optional.empty());
    }

    /**
     * Lists each store that the filter allows.
     *
     * @throws Failure if the directory is all there is to list, and cannot be listed
     */
    public static Catalog read(Resources resources, Filter filter) {
        Catalog catalog = readEach(resources, filter);
        if (catalog.storages().equals(List.of(Storage.LOCAL))
                && !catalog.failures().isEmpty()) {
            throw catalog.failures().values().iterator().next();
        }
        return catalog;
    }

    static Catalog readEach(Resources resources, Filter filter) {
        List<Storage> storages = filter.storage().map(List::of).orElseGet(resources::storages);
        if (!resources.storages().containsAll(storages)) {
            throw Failure.usage("--store s3 needs S3, which is off", "add --s3 and its options");
        }
        var snapshots = new ArrayList<Copy>();
        var failures = new EnumMap<Storage, Failure>(Storage.class);
        for (Storage storage : storages) {
            Attempt.failureOf(() -> {
                        // With S3 on, a machine that has lost its data is no mistake: it is why there are backups.
                        if (!resources.usesS3()
                                && resources.node().snapshotDir().isDefault()) {
                            resources.node().requireDataDir();
                        }
                        snapshots.addAll(resources.store(storage).list());
                    })
                    .ifPresent(failure -> failures.put(storage, failure));
        }
        snapshots.sort(Copy.OLDEST_FIRST);
        List<Copy> chosen = filter.series()
                .map(name -> new Series(name, Set.of(resources.node().name())).among(snapshots))
                .orElse(snapshots);
        return new Catalog(storages, List.copyOf(chosen), failures);
    }

    /** As records, which for S3 takes a request for each object. */
    public List<SnapshotRecord> describe(Resources resources, Consumer<Failure> trouble) {
        var records = new ConcurrentHashMap<Copy, SnapshotRecord>();
        snapshots.stream()
                .collect(groupingBy(Copy::storage))
                .forEach((storage, held) -> Attempt.failureOf(() -> Task.map(
                                held,
                                storage == Storage.S3 ? Store.WIDTH : 1,
                                snapshot -> SnapshotRecord.discover(
                                                resources.store(storage), snapshot, resources.node())
                                        .map(record -> records.put(snapshot, record))))
                        .ifPresent(trouble));
        return snapshots.stream().map(records::get).filter(Objects::nonNull).toList();
    }

    /** Whether there is a store that could be listed. */
    public boolean isPartlyRead() {
        return failures.size() < storages.size();
    }

    /** The copies that were chosen. Each choice that matches none is reported. */
    static List<Copy> pick(List<SnapshotOperand> choices, List<Copy> snapshots, Consumer<Failure> unmatched) {
        choices.stream()
                .filter(choice -> snapshots.stream().noneMatch(choice::matches))
                .forEach(choice -> unmatched.accept(
                        Failure.of("there is no snapshot " + choice.name(), "`etcd-snapshot list` shows the names")));
        return snapshots.stream()
                .filter(snapshot -> choices.stream().anyMatch(choice -> choice.matches(snapshot)))
                .toList();
    }
}
