package io.etcdsnapshot.catalog;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.retention.Ownership;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Series;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Finds a snapshot's {@link Baseline}. It starts while the snapshot is still on its way, and never fails. */
public final class BaselineSearch implements AutoCloseable {
    /** How long a store may hold up the local copy. */
    public static final Duration IN_A_SAVE = Duration.ofSeconds(10);

    /** For a search that no snapshot waits for. Only the stores' own timeouts end it. */
    public static final Duration UNHURRIED = ChronoUnit.CENTURIES.getDuration();

    private final String node;
    private final Duration limit;
    private final Stores stores;
    private final CopyChecker checker;
    private final Reporter reporter;
    private final Map<Store, Task<List<Copy>>> listings = new LinkedHashMap<>();

    /**
     * @param isEarlier picks the copies that may be compared with
     * @param limit on all the waiting for one store, in one {@link #find}
     */
    public BaselineSearch(
            String name,
            String node,
            Predicate<Copy> isEarlier,
            Duration limit,
            Stores stores,
            CopyChecker checker,
            Reporter reporter) {
        this.node = node;
        this.limit = limit;
        this.stores = stores;
        this.checker = checker;
        this.reporter = reporter;
        var series = new Series(Series.undated(name), Set.of(node));
        // A store that gets no copy this time may be the only one to show that keys have gone.
        stores.chosenOrNot()
                .forEach(store -> listings.put(store, Task.start(() -> newestFirst(store, series, isEarlier))));
    }

    private static List<Copy> newestFirst(Store store, Series series, Predicate<Copy> isEarlier) {
        List<Copy> copies =
                series.among(store.list()).reversed().stream().filter(isEarlier).toList();
        // This is the one that will most likely be wanted, and a remote store remembers it.
        copies.stream().findFirst().ifPresent(store::summary);
        return copies;
    }

    /**
     * Waits for the stores, and chooses.
     *
     * @param clusterId the snapshot's own, or empty
     * @param size of the snapshot as it is stored
     */
    public Baseline find(String clusterId, long keys, long size) {
        var waits = new Waits();
        List<Failure> trouble = waits.trouble;
        Optional<Baseline.Newest> uncompared = Optional.empty();
        Optional<Baseline> foreign = Optional.empty();
        for (Predecessor earlier : predecessors(clusterId, waits)) {
            Optional<Summary> summary = earlier.summary().or(() -> read(earlier, keys, size, waits));
            if (summary.flatMap(Summary::state).isEmpty()) {
                continue;
            }
            var newest =
                    new Baseline.Newest(earlier.copy(), summary.get().state().orElseThrow(), true);
            Origin origin = summary.get().origin();
            if (earlier.kind() == Predecessor.Kind.FOREIGN
                    || (!clusterId.isEmpty() && !Ownership.isOurs(clusterId, origin))) {
                foreign = foreign.or(
                        () -> Optional.of(new Baseline.OfAnotherCluster(earlier.copy(), origin.clusterId())));
            } else if (earlier.kind() == Predecessor.Kind.UNCOMPARED) {
                uncompared = uncompared.or(() -> Optional.of(newest));
            } else {
                return uncompared
                        .filter(later -> later.state().keys() > newest.state().keys())
                        .orElse(newest);
            }
        }
        if (uncompared.isPresent()) {
            return new Baseline.Newest(uncompared.get().copy(), uncompared.get().state(), trouble.isEmpty());
        }
        return trouble.isEmpty() ? foreign.orElse(new Baseline.None()) : new Baseline.Unknown(trouble.getFirst());
    }

    /** Newest first, and of one snapshot a copy that has a summary first. */
    private List<Predecessor> predecessors(String clusterId, Waits waits) {
        var found = new ArrayList<Predecessor>();
        listings.forEach((store, listing) -> waits.ask(
                        store,
                        () -> Predecessor.in(
                                store, copy -> stores.verdict(copy).isGood(), listing.join(), clusterId, node))
                .ifPresent(found::addAll));
        found.sort(comparing((Predecessor each) -> each.copy().created())
                .reversed()
                .thenComparing(each -> each.summary().isEmpty()));
        return found;
    }

    /** Fetching a whole object holds the save up, so that is done only if the new snapshot is oddly small. */
    private Optional<Summary> read(Predecessor earlier, long keys, long size, Waits waits) {
        Store store = earlier.store();
        Copy copy = earlier.copy();
        Supplier<Verification> verify = () -> checker.verify(store, copy, Database.Depth.PAGES);
        Optional<Verification> read = Optional.empty();
        if (store.file(copy).isPresent()) {
            read = Optional.of(verify.get());
        } else if (keys < Judgement.MANY_KEYS || copy.size() > 2 * size) {
            read = waits.ask(store, verify);
        }
        return read.orElse(null) instanceof Verification.Intact old && old.isGood()
                ? Optional.of(old.summary())
                : Optional.empty();
    }

    /** How long each store has taken so far, and what went wrong. */
    private final class Waits {
        private final Map<Store, Duration> spent = new HashMap<>();
        private final List<Failure> trouble = new ArrayList<>();

        /** Empty if the store fails, or its time runs out. */
        <T> Optional<T> ask(Store store, Supplier<T> question) {
            Duration left = limit.minus(spent.getOrDefault(store, Duration.ZERO));
            long start = System.nanoTime();
            try (Task<T> task = Task.start(question)) {
                Optional<T> answer = left.isPositive() ? task.join(left) : Optional.empty();
                return Optional.of(answer.orElseThrow(() ->
                        Failure.of("the " + store.id() + " store gave no answer within " + Text.duration(limit))));
            } catch (Failure e) {
                reporter.debug("Going on without the earlier snapshots in " + store.id() + ": " + e.sentence());
                trouble.add(e);
                return Optional.empty();
            } finally {
                spent.merge(store, Duration.ofNanos(System.nanoTime() - start), Duration::plus);
            }
        }
    }

    @Override
    public void close() {
        listings.values().forEach(Task::close);
    }
}
