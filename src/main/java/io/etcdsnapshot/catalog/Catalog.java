package io.etcdsnapshot.catalog;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.records.RecordedStore;
import io.etcdsnapshot.records.SnapshotRecord;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * What some stores hold.
 *
 * @param copies oldest first
 * @param failures the stores that could not be listed
 */
public record Catalog(List<Store> stores, List<Copy> copies, SortedMap<StoreId, Failure> failures) {
    /** Narrows a command to one series, and to the stores that it names, if any. */
    public record Filter(Optional<String> series, Set<StoreId> stores) {
        public static final Filter NONE = new Filter(Optional.empty(), Set.of());
    }

    public List<Failure> unlisted() {
        return List.copyOf(failures.values());
    }

    /** Whether there is a store that could be listed. */
    public boolean isPartlyRead() {
        return failures.size() < stores.size();
    }

    /** The stores that could be listed. */
    public Set<StoreId> listed() {
        return stores.stream()
                .map(Store::id)
                .filter(id -> !failures.containsKey(id))
                .collect(toSet());
    }

    /** The copies whose summaries give this revision. */
    public List<Copy> atRevision(long revision, Reporter reporter) {
        return stores.stream()
                .flatMap(store -> Task.map(
                        in(store),
                        store.parallelism(),
                        copy -> reporter.attempt("the summary of " + copy.location(), () -> store.summary(copy))
                                .flatMap(summary -> summary.flatMap(Summary::state))
                                .filter(state -> state.revision() == revision)
                                .map(_ -> copy))
                        .stream())
                .flatMap(Optional::stream)
                .toList();
    }

    public List<Copy> in(Store store) {
        return copies.stream().filter(copy -> copy.store().equals(store.id())).toList();
    }

    public List<Standing> standings(Stores all, Consumer<Failure> trouble) {
        var standings = new HashMap<Copy, Standing>();
        for (Store store : stores) {
            Attempt.failureOf(() -> Task.map(in(store), store.parallelism(), copy -> Standing.of(all, copy))
                            .forEach(standing -> standings.put(standing.copy(), standing)))
                    .map(store.id()::blame)
                    .ifPresent(trouble);
        }
        return copies.stream()
                .map(copy -> standings.getOrDefault(copy, new Standing(copy, Optional.empty(), "", Optional.empty())))
                .toList();
    }

    /** As records, which for a bucket takes a request for each object. */
    public List<SnapshotRecord> describe(List<RecordedStore> recorded, Consumer<Failure> trouble) {
        var records = new ConcurrentHashMap<Copy, SnapshotRecord>();
        for (RecordedStore each : recorded) {
            Attempt.failureOf(() -> Task.map(
                            in(each.store()),
                            each.store().parallelism(),
                            copy -> each.discover(copy).map(record -> records.put(copy, record))))
                    .ifPresent(trouble);
        }
        return copies.stream().map(records::get).filter(Objects::nonNull).toList();
    }
}
