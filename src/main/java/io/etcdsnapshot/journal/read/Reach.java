package io.etcdsnapshot.journal.read;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.journal.format.Period;
import io.etcdsnapshot.journal.format.Span;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A stretch of time of which the journals have every change, whichever node has kept them.
 *
 * @param firstRevision that of the state at its start
 * @param lastRevision the newest that it has, which may have arrived just after its end
 * @param late the parts of it whose changes arrived too late to be dated
 * @param isUpToDate whether its journal seems to run on, so that it is behind only by its usual lag
 */
public record Reach(
        Instant from, Instant to, long firstRevision, long lastRevision, List<Period> late, boolean isUpToDate) {
    /** Oldest first. */
    static List<Reach> of(List<Span> spans, Predicate<Span> isUpToDate) {
        var reaches = new ArrayList<Reach>();
        spans.stream()
                .flatMap(span -> span.periods().stream()
                        .filter(period -> period.kind() != Period.Kind.GAP)
                        .map(period -> new Reach(
                                period.from(),
                                period.to(),
                                period.firstRevision(),
                                period.lastRevision(),
                                period.kind() == Period.Kind.LATE ? List.of(period) : List.of(),
                                period.to().equals(span.end()) && isUpToDate.test(span))))
                .sorted(comparing(Reach::from))
                .forEach(next -> reaches.add(
                        reaches.isEmpty() || reaches.getLast().to.isBefore(next.from)
                                ? next
                                : reaches.removeLast().and(next)));
        return reaches;
    }

    private Reach and(Reach next) {
        return new Reach(
                from,
                Collections.max(List.of(to, next.to)),
                firstRevision,
                Math.max(lastRevision, next.lastRevision),
                Stream.concat(late.stream(), next.late.stream()).toList(),
                isUpToDate || next.isUpToDate);
    }

    /** Whether it can tell the changes before a time from those after it. */
    public boolean hasExactly(Instant time) {
        return !time.isBefore(from)
                && !time.isAfter(to)
                && late.stream()
                        .noneMatch(period ->
                                period.from().isBefore(time) && period.to().isAfter(time));
    }

    /** The times at which it starts or ceases to be exact. */
    public Stream<Instant> edges() {
        return Stream.concat(
                        Stream.of(from, to), late.stream().flatMap(period -> Stream.of(period.from(), period.to())))
                .filter(this::hasExactly);
    }

    /** By when all that was committed up to some time had arrived. */
    public Instant arrivalOf(Instant time) {
        return late.stream()
                .filter(period -> period.from().isBefore(time))
                .map(Period::to)
                .reduce(time, (one, other) -> one.isAfter(other) ? one : other);
    }
}
