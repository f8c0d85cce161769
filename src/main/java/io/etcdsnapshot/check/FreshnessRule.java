package io.etcdsnapshot.check;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.Examiner;
import io.etcdsnapshot.catalog.Lineage;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds how fresh one cluster's copies are in one store. */
record FreshnessRule(Examiner examiner, Instant now, Duration maxAge, Reporter reporter) {
    /**
     * @param held oldest first
     * @param judgeAll whether to give the verdict on every copy, which for a bucket takes a few requests for each
     */
    Freshness of(Store store, List<StoredCopy> held, Supplier<Lineage> ours, boolean judgeAll) {
        Attempt<Optional<StoredCopy>> search = Attempt.of(() -> newest(held, ours));
        Optional<StoredCopy> newest = search.value().orElse(Optional.empty());
        Optional<Duration> age = newest.map(copy -> Duration.ofSeconds(
                Math.max(0, now.getEpochSecond() - copy.created().getEpochSecond())));
        Attempt<String> location = Attempt.of(store::prefix);
        Optional<Failure> failure = search.failure().or(location::failure);
        Supplier<LastChecks.Subject> subject = () -> new LastChecks.Subject(
                Stream.concat(
                                ours.get().labels().stream(),
                                newest
                                        .flatMap(copy ->
                                                copy.originIfTold().cluster().label())
                                        .stream())
                        .collect(toSet()),
                ours.get().etcdsBesideClones());
        return new Freshness(
                store.id(),
                location.value().orElse(""),
                held.size(),
                held.stream().mapToLong(each -> each.copy().size()).sum(),
                newest.map(StoredCopy::copy),
                age,
                age.map(since -> since.compareTo(maxAge) > 0).orElse(true),
                judgeAll && failure.isEmpty()
                        ? reporter.attempt("the verdicts in " + store.id(), () -> verdicts(store, held, ours))
                        : Optional.empty(),
                failure.isEmpty()
                        ? reporter.attempt("the results in " + store.id(), () -> LastChecks.in(store, subject, now))
                        : Optional.empty(),
                failure);
    }

    Freshness ofNoCopies(Store store) {
        return of(store, List.of(), () -> Lineage.ANY, false);
    }

    private Optional<StoredCopy> newest(List<StoredCopy> held, Supplier<Lineage> ours) {
        var undecided = new ArrayList<StoredCopy>();
        Optional<StoredCopy> newest = Optional.empty();
        for (StoredCopy copy : held.reversed()) {
            if (copy.name().time().isEmpty()
                    || copy.copy().isFromTheFuture(now)
                    || !copy.verdict().isGood()) {
                continue;
            }
            var _ = copy.origin(); // A store that will not say is unreadable, and not merely stale.
            Ownership owner = examiner.ownerOf(copy, ours.get());
            if (owner == Ownership.OURS && examiner.isGood(copy)) {
                newest = Optional.of(copy);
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
