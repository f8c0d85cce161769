package io.etcdsnapshot.backup;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Series;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.Stores;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds a new snapshot's {@link Baseline}. It starts while the snapshot is still on its way, and never fails. */
final class BaselineSearch implements AutoCloseable {
    /** How long a store may hold up the local copy. */
    private static final Duration LIMIT = Duration.ofSeconds(10);

    private record Candidate(Store store, Copy copy, Optional<Summary> summary) {
        String clusterId() {
            return summary.map(known -> known.origin().clusterId()).orElse("");
        }
    }

    private final Series series;
    private final String node;
    private final CopyChecker checker;
    private final Instant now;
    private final Reporter reporter;
    private final Map<Store, Task<List<Copy>>> listings = new LinkedHashMap<>();

    BaselineSearch(String series, String node, Stores stores, CopyChecker checker, Instant now, Reporter reporter) {
        this.series = new Series(Series.undated(series), Set.of(node));
        this.node = node;
        this.checker = checker;
        this.now = now;
        this.reporter = reporter;
        stores.all().forEach(store -> listings.put(store, Task.start(() -> newestFirst(store))));
    }

    private List<Copy> newestFirst(Store store) {
        List<Copy> copies = series.among(store.list()).reversed().stream()
                .filter(copy -> !copy.isFromTheFuture(now))
                .toList();
        // This is the one that will most likely be wanted, and a remote store remembers it.
        copies.stream().findFirst().ifPresent(store::summary);
        return copies;
    }

    /**
     * Waits for the stores, and chooses.
     *
     * @param clusterId the new snapshot's, or empty
     * @param size of the new snapshot as it is stored
     */
    Baseline find(String clusterId, long size) {
        var found = new ArrayList<Candidate>();
        var trouble = new ArrayList<Failure>();
        listings.forEach((store, listing) -> {
            try (var search = Task.start(() -> candidates(store, listing.join(), clusterId))) {
                found.addAll(search.join(LIMIT)
                        .orElseThrow(() -> Failure.of(
                                "the " + store.id() + " store gave no answer within " + Text.duration(LIMIT))));
            } catch (Failure e) {
                reporter.debug("Going on without the earlier snapshots in " + store.id() + ": " + e.sentence());
                trouble.add(e);
            }
        });
        found.sort(comparing((Candidate each) -> each.copy().created())
                .reversed()
                .thenComparing(each -> each.summary().isEmpty()));
        for (Candidate candidate : found) {
            Optional<Summary.State> state =
                    isOfCluster(candidate, clusterId) ? stateOf(candidate, clusterId, size) : Optional.empty();
            if (state.isPresent()) {
                return new Baseline.Newest(candidate.copy(), state.get());
            }
        }
        return found.stream()
                .filter(candidate -> !isOfCluster(candidate, clusterId))
                .findFirst()
                .<Baseline>map(other -> new Baseline.OfAnotherCluster(other.copy(), other.clusterId()))
                .or(() -> trouble.stream().findFirst().map(Baseline.Unknown::new))
                .orElse(new Baseline.None());
    }

    /** The newest good copy of each kind: with no summary, of another cluster, and of ours, at which the search ends. */
    private List<Candidate> candidates(Store store, List<Copy> newestFirst, String clusterId) {
        var byCluster = new LinkedHashMap<Optional<Boolean>, Candidate>();
        for (Copy copy : newestFirst) {
            var candidate = new Candidate(store, copy, store.summary(copy));
            Optional<Boolean> ours = candidate.summary().map(_ -> isOfCluster(candidate, clusterId));
            boolean tellsKeys =
                    candidate.summary().map(known -> known.state().isPresent()).orElse(true);
            if (tellsKeys && !byCluster.containsKey(ours) && store.verdict(copy).isGood()) {
                byCluster.put(ours, candidate);
                if (ours.orElse(false)) {
                    break;
                }
            }
        }
        return List.copyOf(byCluster.values());
    }

    /** A wiped etcd has no id at all, and is then compared with what this node saved before. */
    private boolean isOfCluster(Candidate candidate, String clusterId) {
        return candidate.clusterId().isEmpty()
                || candidate.clusterId().equals(clusterId)
                || (clusterId.isEmpty()
                        && candidate.summary().orElseThrow().origin().node().equals(node));
    }

    /** A copy with no summary has to be read in full. That is worth it only if it is much larger than the new one. */
    private Optional<Summary.State> stateOf(Candidate candidate, String clusterId, long size) {
        if (candidate.summary().isPresent()) {
            return candidate.summary().get().state();
        } else if (candidate.copy().size() > 2 * size
                && checker.verify(candidate.store(), candidate.copy(), Database.Depth.PAGES)
                        instanceof Verification.Intact old
                && old.isGood()) {
            return old.examination()
                    .contents()
                    .filter(read -> clusterId.isEmpty()
                            || read.clusterId().isEmpty()
                            || read.clusterId().equals(clusterId))
                    .map(read -> new Summary.State(read.revision(), read.keys()));
        }
        return Optional.empty();
    }

    @Override
    public void close() {
        listings.values().forEach(Task::close);
    }
}
