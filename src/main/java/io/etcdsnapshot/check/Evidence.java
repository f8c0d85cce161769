package io.etcdsnapshot.check;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.ClusterCopies;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.journal.read.ChainCheck;
import io.etcdsnapshot.snapshot.CheckResult;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.text.Text;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Leaves the result of a check in the store that it checked, where we may write. No check fails for want of that. */
public record Evidence(Catalog catalog, String node, Clock clock, Reporter reporter) {
    /** One result, as an auditor is shown it. */
    public record Item(StoreId store, String folder, CheckResult result) {}

    /** Oldest first. */
    static List<Item> since(Instant start, Store store, String folder) {
        return store.checks().stream()
                .flatMap(log -> Task.map(
                        log.entries().stream()
                                .filter(entry -> !entry.time().isBefore(start))
                                .toList(),
                        store.parallelism(),
                        log::read)
                        .stream())
                .map(result -> new Item(store.id(), folder, result))
                .toList();
    }

    /**
     * One for each cluster in each store.
     *
     * @param whole whether every copy was asked for
     */
    public void keep(Verify.Result result, ChainCheck.Result journal, boolean whole) {
        Instant now = clock.instant();
        Set<Verification> failed = Set.copyOf(result.failed());
        Set<Verification> unread = new HashSet<>(result.unopened());
        unread.addAll(result.excused());
        Map<Map.Entry<StoreId, String>, List<Verification>> byOwner = byOwner(
                result.copies().stream().filter(each -> isStored(each.copy())).toList());
        byOwner.forEach((owner, copies) -> {
            long bad = copies.stream().filter(failed::contains).count();
            long closed = copies.stream().filter(unread::contains).count();
            long broken = journal.failed().stream()
                    .filter(chain -> chain.store().equals(owner.getKey())
                            && chain.cluster().map(owner.getValue()::equals).orElse(true))
                    .count();
            String detail = (copies.size() - bad) + " of " + copies.size() + (whole ? "" : " chosen") + " copies passed"
                    + (closed == 0 ? "" : ", but " + closed + " stayed encrypted or archived")
                    + (broken == 0 ? "" : "; " + Text.count(broken, "chain") + " of the journal failed");
            keep(
                    owner.getKey(),
                    new CheckResult(
                            now,
                            CheckResult.Kind.VERIFY,
                            outcome(bad + broken, closed, whole),
                            owner.getValue(),
                            "",
                            node,
                            detail));
        });
    }

    private static CheckResult.Outcome outcome(long faults, long unread, boolean whole) {
        if (faults > 0) {
            return CheckResult.Outcome.FAILED;
        } else if (!whole) {
            return CheckResult.Outcome.SPOT;
        }
        return unread > 0 ? CheckResult.Outcome.PARTIAL : CheckResult.Outcome.PASSED;
    }

    /** A copy that is too damaged to tell its cluster counts against each that has others of its node and series. */
    private Map<Map.Entry<StoreId, String>, List<Verification>> byOwner(List<Verification> copies) {
        Map<List<Object>, Set<String>> clustersOfRuns = copies.stream()
                .filter(each -> !clusterOf(each).isEmpty())
                .collect(groupingBy(Evidence::runOf, mapping(this::clusterOf, toSet())));
        var byOwner = new HashMap<Map.Entry<StoreId, String>, List<Verification>>();
        for (Verification each : copies) {
            Set<String> own = Set.of(clusterOf(each));
            for (String cluster : own.contains("") ? clustersOfRuns.getOrDefault(runOf(each), own) : own) {
                byOwner.computeIfAbsent(Map.entry(each.copy().store(), cluster), _ -> new ArrayList<>())
                        .add(each);
            }
        }
        return byOwner;
    }

    private static List<Object> runOf(Verification checked) {
        return List.of(checked.copy().store(), checked.copy().name().seriesAndNode());
    }

    private String clusterOf(Verification checked) {
        return catalog.get(checked.copy()).originIfTold().cluster().label().orElse("");
    }

    /** False for a file that was named by its path, and lies in no store. */
    public boolean isStored(Copy copy) {
        return catalog.stores()
                .find(copy.store())
                .flatMap(store -> store.nameAt(copy.location()))
                .isPresent();
    }

    /** A place that has no copies gets none, since it may be the wrong place. */
    public void keep(StoreId id, CheckResult result) {
        catalog.stores()
                .find(id)
                .ifPresent(store -> Attempt.failureOf(() -> catalog.in(store).reversed().stream()
                                .findFirst()
                                .ifPresent(newest -> store.checks().ifPresent(log -> log.add(result, newest.copy()))))
                        .ifPresent(failure ->
                                reporter.debug("The result is not kept in " + id + ": " + failure.sentence())));
    }

    /** Whether its newest copy cannot be read without an identity. */
    public boolean isEncrypted(StoreId id) {
        return catalog.stores()
                .find(id)
                .flatMap(store -> Attempt.of(() -> catalog.in(store)).value())
                .filter(copies -> !copies.isEmpty() && copies.getLast().name().isEncrypted())
                .isPresent();
    }

    /** Of the clusters that these snapshots are of. None if the store will not say. */
    public LastChecks lastIn(StoreId id, List<Origin> taken) {
        return catalog.stores()
                .find(id)
                .flatMap(store -> reporter.attempt(
                        "the results in " + id,
                        () -> LastChecks.in(store, () -> subjectOf(taken, store), clock.instant())))
                .orElse(LastChecks.NONE);
    }

    private LastChecks.Subject subjectOf(List<Origin> taken, Store store) {
        Set<String> labels = taken.stream()
                .flatMap(origin -> origin.cluster().label().stream())
                .collect(toSet());
        return new LastChecks.Subject(
                labels,
                Optional.of(taken.stream().map(origin -> origin.etcd().id()).collect(toSet()))
                        .filter(_ -> ClusterCopies.showACloneOf(labels, catalog.in(store))));
    }
}
