package io.etcdsnapshot.check;

import io.etcdsnapshot.snapshot.CheckResult;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.store.CheckLog;
import io.etcdsnapshot.store.Store;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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

    /**
     * The cluster whose results are wanted.
     *
     * @param labels all that it has had
     * @param etcds the ids of its own, if a clone has the same label
     */
    record Subject(Set<String> labels, Optional<Set<String>> etcds) {
        private boolean owns(CheckLog.Entry entry) {
            return entry.isOfAny(labels) && etcds.map(entry::isOfNoOtherThan).orElse(true);
        }
    }

    /** The subject is asked for only if the store has results. */
    static LastChecks in(Store store, Supplier<Subject> subject, Instant now) {
        List<CheckLog.Entry> all = store.checks().map(CheckLog::entries).orElse(List.of());
        if (all.isEmpty()) {
            return NONE;
        }
        // What a wrong clock has dated must not stand for ever as the last.
        return of(all.stream()
                .filter(subject.get()::owns)
                .filter(entry -> entry.time().isBefore(now.plus(Copy.CLOCK_TOLERANCE)))
                .toList());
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

    public boolean isEmpty() {
        return verify.isEmpty() && drill.isEmpty();
    }

    boolean hasFailed() {
        return Stream.of(verify, drill)
                .flatMap(Optional::stream)
                .anyMatch(last -> last.outcome() == CheckResult.Outcome.FAILED);
    }
}
