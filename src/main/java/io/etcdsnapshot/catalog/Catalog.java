package io.etcdsnapshot.catalog;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Series;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The copies in the stores, for the length of one command. Each store is listed when it is first needed. It takes no lock. */
public final class Catalog {
    /** Narrows a command to one series, and to the stores that it names, if any. */
    public record Filter(Optional<String> series, Set<StoreId> stores) {
        public static final Filter NONE = new Filter(Optional.empty(), Set.of());
    }

    /** Where what has been found out about a copy may be kept. */
    public enum Keeping {
        BESIDE_THE_COPY,
        ON_THIS_MACHINE,
        NOWHERE
    }

    private record Held(List<StoredCopy> oldestFirst, Map<String, List<StoredCopy>> byStem) {}

    private final Stores stores;
    private final Node node;
    private final SummaryCache cache;
    private final Keeping keeping;
    private final Reporter reporter;
    private final Map<Store, FutureTask<Held>> listings = new ConcurrentHashMap<>();
    private final Map<Store, Held> listed = new ConcurrentHashMap<>();
    private final Map<Map.Entry<Store, Copy>, StoredCopy> copies = new ConcurrentHashMap<>();
    private final AtomicBoolean cacheSwept = new AtomicBoolean();
    private final Map<Store, Map<Copy, Summary>> heldBack = new ConcurrentHashMap<>();

    public Catalog(Stores stores, Node node, SummaryCache cache, Keeping keeping, Reporter reporter) {
        this.stores = stores;
        this.node = node;
        this.cache = cache;
        this.keeping = keeping;
        this.reporter = reporter;
    }

    public Stores stores() {
        return stores;
    }

    String node() {
        return node.name();
    }

    public StoredCopy get(Copy copy) {
        return get(stores.holding(copy), copy);
    }

    /** The store may also be that of a journal's bases. */
    public StoredCopy get(Store store, Copy copy) {
        return copies.computeIfAbsent(Map.entry(store, copy), _ -> new StoredCopy(store, copy, Optional.of(this)));
    }

    /** Oldest first. */
    public List<StoredCopy> in(Store store) {
        return Task.await(listing(store)).oldestFirst();
    }

    /** As {@link #in}, for whoever is about to change the store, or has done. */
    public List<StoredCopy> afresh(Store store) {
        listings.remove(store);
        return in(store);
    }

    /** Has the listings go on beside whatever the caller does next. */
    void startListing(List<Store> some) {
        some.stream().filter(not(stores.local()::equals)).forEach(store -> {
            var _ = listing(store);
        });
    }

    private Future<Held> listing(Store store) {
        var fresh = new FutureTask<>(() -> {
            List<StoredCopy> found =
                    store.list().stream().map(copy -> get(store, copy)).toList();
            var held = new Held(
                    found, found.stream().collect(groupingBy(copy -> copy.name().stem())));
            listed.put(store, held);
            return held;
        });
        FutureTask<Held> begun = listings.putIfAbsent(store, fresh);
        if (begun != null) {
            return begun;
        } else if (store.equals(stores.local())) {
            fresh.run(); // The first thread would cost a list more than this does.
        } else {
            Thread.startVirtualThread(fresh);
        }
        return fresh;
    }

    /** None if the directory cannot be listed. */
    List<StoredCopy> onDisk() {
        return Attempt.of(() -> in(stores.local())).value().orElse(List.of());
    }

    /** On the node's disk, and in the stores that have been listed. */
    Stream<StoredCopy> twinsOf(StoredCopy copy) {
        var _ = onDisk();
        return listed.values().stream()
                .flatMap(held -> held.byStem().getOrDefault(copy.name().stem(), List.of()).stream())
                .filter(not(copy::equals))
                .sorted(Snapshot.BEST_FIRST);
    }

    /** The store's own, unless this machine has since learned more of the same bytes. */
    Optional<Summary> summaryOf(Store store, Copy copy) {
        Optional<Summary> stored = store.summary(copy);
        return cache.read(copy)
                .filter(cached -> stored.map(own -> own.fingerprint().matches(cached.fingerprint())
                                && cached.suspicions().containsAll(own.suspicions()))
                        .orElse(cached.addedLater()))
                .or(() -> stored);
    }

    /** On a disk, syncing a summary can take longer than reading its copy. So only those that outlast the removal get one. */
    public void whileRemovingFrom(Store store, Runnable removal) {
        var found = new ConcurrentHashMap<Copy, Summary>();
        if (store.isOnDisk()) {
            heldBack.put(store, found);
        }
        try {
            removal.run();
        } finally {
            heldBack.remove(store);
        }
        found.forEach((copy, summary) -> {
            if (store.holds(copy.name())) {
                keep(store, copy, summary);
            }
        });
    }

    /** Beside the copy where we may write, and else on this machine. An append-only store gets none that may have to be taken back. */
    void keep(Store store, Copy copy, Summary summary) {
        Map<Copy, Summary> forLater = heldBack.get(store);
        if (keeping == Keeping.NOWHERE) {
            return;
        } else if (forLater != null) {
            forLater.put(copy, summary);
            return;
        }
        Optional<Boolean> stored = reporter.attempt("a new summary of " + copy.location(), () -> {
            boolean may = keeping == Keeping.BESIDE_THE_COPY
                    && (!stores.formatOf(store).appendOnly()
                            || (summary.suspicions().stream().noneMatch(Suspicion::isOfTheCopy)
                                    && store.summary(copy).isEmpty()));
            if (may) {
                store.describe(copy, summary);
            }
            return may;
        });
        if (stored.orElse(false)) {
            cache.remove(copy);
            return;
        } else if (!cacheSwept.getAndSet(true)) {
            cache.sweep();
        }
        Attempt.failureOf(() -> cache.write(copy, summary)).ifPresent(failure -> reporter.debug(failure.sentence()));
    }

    /**
     * Lists each store that the filter allows, and tells where the snapshots of an empty one may be.
     *
     * @throws Failure if the directory is all there is to list, and cannot be listed
     */
    public Listing list(Filter filter) {
        Listing listing = listQuietly(filter);
        if (listing.stores().equals(List.of(stores.local())) && !listing.isPartlyRead()) {
            throw listing.unlisted().getFirst();
        }
        List<Store> empty = listing.listed().stream()
                .filter(store -> listing.in(store).isEmpty())
                .toList();
        empty.forEach(store -> mentionHidden(store, filter, _ -> true));
        if (filter.series().isEmpty()) {
            // An empty store is most often one whose folder was left out, or is mistyped.
            empty.forEach(store -> store.hintAtNeighbours().ifPresent(reporter::info));
        }
        return listing;
    }

    /** With no second look at a store that is empty, and no failure of its own. */
    public Listing listQuietly(Filter filter) {
        List<Store> chosen = stores.only(filter.stores()).all();
        startListing(chosen);
        var found = new ArrayList<StoredCopy>();
        var failures = new TreeMap<StoreId, Failure>();
        for (Store store : chosen) {
            Attempt.failureOf(() -> {
                        // With another store, a machine that has lost its data is no mistake: it is why there are
                        // backups.
                        if (stores.remote().isEmpty()) {
                            node.requirePlaceForSnapshots();
                        }
                        found.addAll(in(store));
                    })
                    .ifPresent(failure -> failures.put(store.id(), store.id().blame(failure)));
        }
        return new Listing(
                chosen,
                narrow(found, filter).stream().sorted(StoredCopy.OLDEST_FIRST).toList(),
                failures);
    }

    /** Those of the filter's series. */
    public List<StoredCopy> narrow(List<StoredCopy> some, Filter filter) {
        Set<Copy> wanted =
                new HashSet<>(narrowed(some.stream().map(StoredCopy::copy).toList(), filter));
        return some.stream().filter(copy -> wanted.contains(copy.copy())).toList();
    }

    /** Tells of the wanted copies that a store hides. Whoever finds nothing may not think of them. */
    public void mentionHidden(Store store, Filter filter, Predicate<Copy> wanted) {
        long count = hiddenIn(store, filter).stream().filter(wanted).count();
        if (count > 0) {
            reporter.warn(store.prefix() + " still holds " + Text.count(count, "snapshot")
                    + " that a delete or an overwrite has hidden. Add --deleted to see and use what is hidden.");
        }
    }

    /** Oldest first, and none if the store will not say. */
    public List<Copy> hiddenIn(Store store, Filter filter) {
        return narrowed(
                reporter.attempt("the hidden copies in " + store.id(), store::hidden)
                        .orElse(List.of()),
                filter);
    }

    private List<Copy> narrowed(List<Copy> some, Filter filter) {
        return filter.series()
                .map(name -> new Series(name, Set.of(node.name())).among(some))
                .orElse(some);
    }
}
