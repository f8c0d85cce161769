package io.etcdsnapshot.check;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.ClusterChoice;
import io.etcdsnapshot.catalog.ClusterCopies;
import io.etcdsnapshot.catalog.Lineage;
import io.etcdsnapshot.catalog.Listing;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds how fresh this cluster's copies are in each store. */
public record StatusCheck(Catalog catalog, ClusterChoice clusters, Clock clock, Reporter reporter) {
    /** With {@code judgeAll} it also gives the verdict on every copy, which for a bucket takes a few requests for each. */
    public List<Freshness> run(SnapshotFilter wanted, Duration maxAge, boolean judgeAll) {
        Listing listing = catalog.listQuietly(wanted.filter());
        var rule = new FreshnessRule(clusters.examiner(), clock.instant(), maxAge, reporter);
        // Only a store that has copies raises the question of whose they are.
        try (var ours = new Lazy<>(() -> clusterIn(listing, wanted.cluster()))) {
            return listing.stores().stream()
                    .map(store -> Optional.ofNullable(listing.failures().get(store.id()))
                            .map(why -> Freshness.unreadable(store, why))
                            .orElseGet(() -> rule.of(store, listing.in(store), ours, judgeAll)))
                    .toList();
        }
    }

    /** A node that knows its cluster need not ask about every copy. The last of each other node shows whether that is a clone's. */
    private Lineage clusterIn(Listing listing, Optional<String> named) {
        return Optional.of(clusters.own())
                .filter(_ -> named.isEmpty())
                .map(own -> own.among(Stream.concat(
                                listing.in(catalog.stores().local()).stream(),
                                ClusterCopies.lasts(listing.copies()).stream())
                        .distinct()
                        .toList()))
                .filter(own -> !(own.id() instanceof ClusterId.Unknown))
                .orElseGet(() -> clusters.among(listing.copies(), named, ClusterChoice.Purpose.WATCH));
    }

    /** Whether the stores hold several clusters, none of which is this machine's. */
    public boolean watchesSeveral(Set<StoreId> stores) {
        Listing listing = catalog.listQuietly(new Catalog.Filter(Optional.empty(), stores));
        return !clusters.own().among(listing.copies()).isKnown()
                && (clusters.areSeveralAmong(listing.copies()) || notesTellOfSeveral(listing));
    }

    private static boolean notesTellOfSeveral(Listing listing) {
        Set<String> withCopies = listing.copies().stream()
                .flatMap(copy -> copy.originIfTold().cluster().label().stream())
                .collect(toSet());
        return listing.listed().stream()
                .flatMap(store -> store.clusterNotes().stream())
                .anyMatch(notes ->
                        Attempt.of(() -> notes.areOfSeveral(withCopies)).value().orElse(false));
    }

    /** The results that the stores have of any cluster's checks. Those that cannot be listed have been named already. */
    public List<Evidence.Item> checksSince(Instant start, Set<StoreId> stores) {
        return catalog.listQuietly(new Catalog.Filter(Optional.empty(), stores)).listed().stream()
                .flatMap(store -> Evidence.since(start, store, "").stream())
                .toList();
    }
}
