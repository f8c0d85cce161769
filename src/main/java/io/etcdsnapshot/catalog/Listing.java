package io.etcdsnapshot.catalog;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.records.RecordedStore;
import io.etcdsnapshot.records.SnapshotRecord;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * What some stores hold.
 *
 * @param copies oldest first
 * @param failures the stores that could not be listed
 */
public record Listing(List<Store> stores, List<StoredCopy> copies, SortedMap<StoreId, Failure> failures) {
    public List<Failure> unlisted() {
        return List.copyOf(failures.values());
    }

    /** Whether there is a store that could be listed. */
    public boolean isPartlyRead() {
        return failures.size() < stores.size();
    }

    /** The stores that could be listed. */
    public List<Store> listed() {
        return stores.stream()
                .filter(store -> !failures.containsKey(store.id()))
                .toList();
    }

    public List<StoredCopy> in(Store store) {
        return copies.stream().filter(copy -> copy.store().equals(store)).toList();
    }

    /** As records, which for a bucket takes a request for each object. */
    public List<SnapshotRecord> describe(List<RecordedStore> recorded, Consumer<Failure> trouble) {
        var records = new ConcurrentHashMap<StoredCopy, SnapshotRecord>();
        for (RecordedStore each : recorded) {
            Attempt.failureOf(() -> Task.map(
                            in(each.store()),
                            each.store().parallelism(),
                            copy -> each.discover(copy.copy()).map(record -> records.put(copy, record))))
                    .ifPresent(trouble);
        }
        return copies.stream().map(records::get).filter(Objects::nonNull).toList();
    }

    /** Asks for every verdict, which for a bucket takes a request for each object, and tells of each store that will not say. */
    public List<Failure> askForVerdicts() {
        return stores.stream()
                .flatMap(store -> Attempt.failureOf(
                        () -> Task.map(in(store), store.parallelism(), copy -> List.of(copy.verdict(), copy.origin())))
                        .map(store.id()::blame)
                        .stream())
                .toList();
    }
}
