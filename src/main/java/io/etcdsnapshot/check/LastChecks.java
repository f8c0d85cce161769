package io.etcdsnapshot.check;

import io.etcdsnapshot.snapshot.CheckResult;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.store.CheckLog;
import io.etcdsnapshot.store.Store;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What the checks of one cluster's copies in one store have shown.
 *
 * @param verify the last one, but a failure stays until all the copies have been verified again
 * @param verified when a verify of them all last found no fault
 * @param drilled when a drill last did
 * @param booted when a drill last had an etcd serve a snapshot
 */
public record LastChecks(
        Optional<CheckLog.Entry> verify,
        Optional<CheckLog.Entry> drill,
        Optional<Instant> verified,
        Optional<Instant> drilled,
        Optional<Instant> booted) {

    public static final LastChecks NONE = of(List.of());

    /** The {@code clusters} are the labels that one cluster has had. Neither question is asked unless its answer matters. */
    static LastChecks in(Store store, Supplier<Set<String>> clusters, BooleanSupplier hasClones, Instant now) {
        List<CheckLog.Entry> all = store.checks().map(CheckLog::entries).orElse(List.of());
        Set<String> labels = all.isEmpty() ? Set.of() : clusters.get();
        // What a wrong clock has dated must not stand for ever as the last.
        LastChecks last = of(all.stream()
                .filter(entry -> entry.isOfAny(labels) && entry.time().isBefore(now.plus(Copy.CLOCK_TOLERANCE)))
                .toList());
        return last.drill.isPresent() && hasClones.getAsBoolean() ? last.besideAClone() : last;
    }

    private static LastChecks of(List<CheckLog.Entry> all) {
        Optional<CheckLog.Entry> unmended = last(
                        all.stream()
                                .filter(entry -> entry.outcome() != CheckResult.Outcome.SPOT)
                                .toList(),
                        CheckResult.Kind.VERIFY,
                        CheckResult.Outcome.FAILED)
                .filter(entry -> entry.outcome() == CheckResult.Outcome.FAILED);
        return new LastChecks(
                unmended.or(() -> last(all, CheckResult.Kind.VERIFY, CheckResult.Outcome.FAILED)),
                last(all, CheckResult.Kind.DRILL, CheckResult.Outcome.FAILED),
                last(all, CheckResult.Kind.VERIFY, CheckResult.Outcome.PARTIAL).map(CheckLog.Entry::time),
                last(all, CheckResult.Kind.DRILL, CheckResult.Outcome.PARTIAL).map(CheckLog.Entry::time),
                last(all, CheckResult.Kind.DRILL, CheckResult.Outcome.PASSED).map(CheckLog.Entry::time));
    }

    private static Optional<CheckLog.Entry> last(
            List<CheckLog.Entry> oldestFirst, CheckResult.Kind kind, CheckResult.Outcome atWorst) {
        return oldestFirst.reversed().stream()
                .filter(entry -> entry.kind() == kind && entry.outcome().compareTo(atWorst) <= 0)
                .findFirst();
    }

    /** A result bears only the id, so a drill that has passed may have been of the clone's snapshot. */
    private LastChecks besideAClone() {
        return new LastChecks(
                verify,
                drill.filter(last -> last.outcome() == CheckResult.Outcome.FAILED),
                verified,
                Optional.empty(),
                Optional.empty());
    }

    public boolean isEmpty() {
        return verify.isEmpty() && drill.isEmpty();
    }

    boolean hasFailed() {
        return Stream.of(verify, drill)
                .flatMap(Optional::stream)
                .anyMatch(last -> last.outcome() == CheckResult.Outcome.FAILED);
    }
}
