package io.etcdsnapshot.backup;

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
import io.etcdsnapshot.store.Stores;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Finds a snapshot's {@link Baseline}. It starts while the snapshot is still on its way, and never fails. */
final class BaselineSearch implements AutoCloseable {
    /** How long a store may hold up the local copy. */
    private static final Duration LIMIT = Duration.ofSeconds(10);

    private final String node;
    private final Stores stores;
    private final CopyChecker checker;
    private final Reporter reporter;
    private final Map<Store, Task<List<Copy>>> listings = new LinkedHashMap<>();

    /** @param isEarlier picks the copies that may be compared with */
    BaselineSearch(
            String name,
            String node,
            Predicate<Copy> isEarlier,
            Stores stores,
            CopyChecker checker,
            Reporter reporter) {
        this.node = node;
        this.stores = stores;
        this.checker = checker;
        this.reporter = reporter;
        var series = new Series(Series.undated(name), Set.of(node));
        stores.all().forEach(store -> listings.put(store, Task.start(() -> newestFirst(store, series, isEarlier))));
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
    Baseline find(String clusterId, long keys, long size) {
        var trouble = new ArrayList<Failure>();
        Optional<Baseline.Newest> uncompared = Optional.empty();
        Optional<Baseline> foreign = Optional.empty();
        for (Predecessor earlier : predecessors(clusterId, trouble::add)) {
            Optional<Summary> summary = earlier.summary().or(() -> read(earlier, keys, size));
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
    private List<Predecessor> predecessors(String clusterId, Consumer<Failure> trouble) {
        var found = new ArrayList<Predecessor>();
        listings.forEach((store, listing) -> {
            try (var search = Task.start(() ->
                    Predecessor.in(store, copy -> stores.verdict(copy).isGood(), listing.join(), clusterId, node))) {
                found.addAll(search.join(LIMIT)
                        .orElseThrow(() -> Failure.of(
                                "the " + store.id() + " store gave no answer within " + Text.duration(LIMIT))));
            } catch (Failure e) {
                reporter.debug("Going on without the earlier snapshots in " + store.id() + ": " + e.sentence());
                trouble.accept(e);
            }
        });
        found.sort(comparing((Predecessor each) -> each.copy().created())
                .reversed()
                .thenComparing(each -> each.summary().isEmpty()));
        return found;
    }

    /** Fetching a whole object holds the save up, so that is done only if the new snapshot is oddly small. */
    private Optional<Summary> read(Predecessor earlier, long keys, long size) {
        Copy copy = earlier.copy();
        boolean worthIt =
                earlier.store().file(copy).isPresent() || keys < Judgement.MANY_KEYS || copy.size() > 2 * size;
        return worthIt
                        && checker.verify(earlier.store(), copy, Database.Depth.PAGES)
                                instanceof Verification.Intact old
                        && old.isGood()
                ? Optional.of(old.summary())
                : Optional.empty();
    }

    @Override
    public void close() {
        listings.values().forEach(Task::close);
    }
}
