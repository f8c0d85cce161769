package io.etcdsnapshot.check;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.ClusterChoice;
import io.etcdsnapshot.catalog.Examiner;
import io.etcdsnapshot.catalog.Lineage;
import io.etcdsnapshot.catalog.Listing;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.Store;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Finds how fresh this cluster's copies are in each store. */
public record StatusCheck(Catalog catalog, ClusterChoice clusters, Clock clock, Reporter reporter) {
    /** With {@code judgeAll} it also gives the verdict on every copy, which for a bucket takes a few requests for each. */
    public List<Freshness> run(SnapshotFilter wanted, Duration maxAge, boolean judgeAll) {
        Listing listing = catalog.listQuietly(wanted.filter());
        Instant now = clock.instant();
        // Only a store that has copies raises the question of whose they are.
        try (var ours = new Lazy<>(() -> clusterIn(listing, wanted.cluster()))) {
            return listing.stores().stream()
                    .map(store -> of(store, listing, ours, now, maxAge, judgeAll))
                    .toList();
        }
    }

    /** A node that knows its cluster need not ask about every copy. */
    private Lineage clusterIn(Listing listing, Optional<String> named) {
        return Optional.of(clusters.own())
                .filter(_ -> named.isEmpty())
                .map(own -> own.among(listing.in(catalog.stores().local())))
                .filter(own -> !(own.id() instanceof ClusterId.Unknown))
                .orElseGet(() -> clusters.among(listing.copies(), named, ClusterChoice.Purpose.WATCH));
    }

    private Freshness of(
            Store store, Listing listing, Supplier<Lineage> ours, Instant now, Duration maxAge, boolean judgeAll) {
        List<StoredCopy> held = listing.in(store);
        Attempt<Optional<Copy>> search = Attempt.of(() -> newest(held, ours, now));
        Optional<Copy> newest = search.value().orElse(Optional.empty());
        Optional<Duration> age = newest.map(copy -> Duration.ofSeconds(
                Math.max(0, now.getEpochSecond() - copy.created().getEpochSecond())));
        Attempt<String> location = Attempt.of(store::prefix);
        Optional<Failure> failure = Optional.ofNullable(listing.failures().get(store.id()))
                .or(search::failure)
                .or(location::failure);
        return new Freshness(
                store.id(),
                location.value().orElse(""),
                held.size(),
                held.stream().mapToLong(each -> each.copy().size()).sum(),
                newest,
                age,
                age.map(since -> since.compareTo(maxAge) > 0).orElse(true),
                judgeAll && failure.isEmpty()
                        ? reporter.attempt("the verdicts in " + store.id(), () -> verdicts(store, held, ours))
                        : Optional.empty(),
                failure);
    }

    private Optional<Copy> newest(List<StoredCopy> held, Supplier<Lineage> ours, Instant now) {
        Examiner examiner = clusters.examiner();
        var undecided = new ArrayList<StoredCopy>();
        Optional<Copy> newest = Optional.empty();
        for (StoredCopy copy : held.reversed()) {
            if (copy.name().time().isEmpty()
                    || copy.copy().isFromTheFuture(now)
                    || !copy.verdict().isGood()) {
                continue;
            }
            var _ = copy.origin(); // A store that will not say is unreadable, and not merely stale.
            Ownership owner = examiner.ownerOf(copy, ours.get());
            if (owner == Ownership.OURS && examiner.isGood(copy)) {
                newest = Optional.of(copy.copy());
                break;
            } else if (owner != Ownership.FOREIGN && copy.verdict().isGood()) {
                undecided.add(copy);
            }
        }
        if (!undecided.isEmpty()) {
            reporter.warn("Not counting " + StoredCopy.inDoubt(undecided) + ".");
        }
        return newest;
    }

    /** Another cluster's bad copies are not this one's trouble. */
    private static List<Verdict> verdicts(Store store, List<StoredCopy> held, Supplier<Lineage> ours) {
        return Task.map(
                        held,
                        store.parallelism(),
                        copy -> Optional.of(copy.verdict())
                                .filter(verdict ->
                                        verdict.isGood() || ours.get().ownerOf(copy) != Ownership.FOREIGN))
                .stream()
                .flatMap(Optional::stream)
                .toList();
    }
}
