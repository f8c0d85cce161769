package io.etcdsnapshot.check;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.Clusters;
import io.etcdsnapshot.catalog.Listing;
import io.etcdsnapshot.catalog.OwnCluster;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.retention.Ownership;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.Store;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Finds how fresh this cluster's copies are in each store. */
public final class StatusCheck {
    private final Listing listing;
    private final Stores stores;
    private final OwnCluster own;
    private final Clock clock;
    private final Reporter reporter;

    public StatusCheck(Listing listing, Stores stores, OwnCluster own, Clock clock, Reporter reporter) {
        this.listing = listing;
        this.stores = stores;
        this.own = own;
        this.clock = clock;
        this.reporter = reporter;
    }

    /** With {@code judgeAll} it also judges every copy, which for a bucket takes a few requests for each. */
    public List<Freshness> run(SnapshotFilter wanted, Duration maxAge, boolean judgeAll) {
        Catalog catalog = listing.ofEach(wanted.filter());
        Instant now = clock.instant();
        // Only a copy that bears an id raises the question of whose it is.
        try (var ours = new Lazy<>(() -> clusterIn(catalog, wanted))) {
            return catalog.stores().stream()
                    .map(store -> of(store, catalog, ours, now, maxAge, judgeAll))
                    .toList();
        }
    }

    /** The id, or the start of it, whose copies count. It is empty if none does. */
    private String clusterIn(Catalog catalog, SnapshotFilter wanted) {
        if (wanted.cluster().isEmpty() && !own.id().isEmpty()) {
            return own.id();
        }
        Clusters clusters = Clusters.of(catalog.copies(), stores, reporter);
        if (wanted.cluster().isPresent()) {
            return clusters.named(wanted.cluster().get());
        }
        Collection<Origin> origins = clusters.origins().values();
        String inferred = own.id(origins);
        if (!inferred.isEmpty()) {
            return inferred;
        } else if (clusters.newest().size() > 1) {
            throw clusters.undecided("there are snapshots of several clusters, and nothing tells which is this node's");
        }
        // A machine that only watches has no cluster of its own. One with another token has, and this is not it.
        Origin us = own.us();
        return origins.stream()
                .filter(origin -> !origin.clusterId().isEmpty() && Ownership.mayShareToken(us, origin))
                .map(Origin::clusterId)
                .findFirst()
                .orElse("");
    }

    private Freshness of(
            Store store, Catalog catalog, Supplier<String> ours, Instant now, Duration maxAge, boolean judgeAll) {
        List<Copy> held = catalog.in(store);
        Attempt<Optional<Copy>> search = Attempt.of(() -> held.reversed().stream()
                .filter(copy -> copy.name().time().isPresent() && !copy.isFromTheFuture(now))
                .filter(copy -> stores.verdict(copy).isGood() && isOurs(store.takenBy(copy), ours))
                .findFirst());
        Optional<Copy> newest = search.value().flatMap(found -> found);
        Optional<Duration> age = newest.map(copy -> Duration.ofSeconds(
                Math.max(0, now.getEpochSecond() - copy.created().getEpochSecond())));
        Attempt<String> location = Attempt.of(store::prefix);
        Optional<Failure> failure = Optional.ofNullable(catalog.failures().get(store.id()))
                .or(search::failure)
                .or(location::failure);
        return new Freshness(
                store.id(),
                location.value().orElse(""),
                held.size(),
                held.stream().mapToLong(Copy::size).sum(),
                newest,
                age,
                age.map(since -> since.compareTo(maxAge) > 0).orElse(true),
                judgeAll && failure.isEmpty()
                        ? reporter.attempt("the verdicts in " + store.id(), () -> verdicts(store, held, ours))
                        : Optional.empty(),
                failure);
    }

    private List<Verdict> verdicts(Store store, List<Copy> held, Supplier<String> ours) {
        return Task.map(
                        held,
                        store.parallelism(),
                        copy -> Optional.of(stores.verdict(copy))
                                .filter(verdict -> verdict.isGood() || isOurs(store.takenBy(copy), ours)))
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }

    private static boolean isOurs(Origin origin, Supplier<String> ours) {
        return origin.clusterId().isEmpty() || origin.clusterId().equals(ours.get());
    }
}
