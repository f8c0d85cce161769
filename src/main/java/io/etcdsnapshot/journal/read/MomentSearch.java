package io.etcdsnapshot.journal.read;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.Period;
import io.etcdsnapshot.journal.format.Span;
import io.etcdsnapshot.read.Moment;
import io.etcdsnapshot.read.Point;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import java.time.Instant;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which spans lead to a point, and what should be said of each. */
final class MomentSearch {
    /** One to use, and one in case that is damaged. */
    private static final int BASES_TRIED = 2;

    private final List<Span> newestFirst;
    private final Point point;

    MomentSearch(List<Span> spans, Point point) {
        var begun = new HashMap<ChainId, Instant>();
        WrittenOrder.of(spans, Span::chain, span -> span.base().time())
                .forEach(dated -> begun.put(dated.part().chain().id(), dated.time()));
        this.newestFirst = spans.stream()
                .sorted(comparing((Span span) ->
                                requireNonNull(begun.get(span.chain().id())))
                        .thenComparingLong(span -> span.chain().number())
                        .reversed()
                        // Of a fork, the course that was cut off saw the time in which the other only seems idle.
                        .thenComparing(Span::end))
                .toList();
        this.point = point;
    }

    List<Moment> moments(Instant now) {
        return switch (point) {
            case Point.Time wanted -> atTime(wanted, now);
            case Point.Revision wanted -> {
                List<Span> spans = nearest(span -> span.has(wanted.number()));
                List<Span> good =
                        spans.stream().filter(span -> span.base().isGood()).toList();
                yield spans.isEmpty()
                        ? List.of()
                        : ofOneHistory(good.isEmpty() || wanted.near().isPresent() ? spans : good, wanted)
                                .toList();
            }
        };
    }

    private List<Moment> atTime(Point.Time wanted, Instant now) {
        Instant time = wanted.time();
        var reach = new IdentityHashMap<Span, Instant>();
        newestFirst.forEach(span -> span.reachTo(time, now).ifPresent(until -> reach.put(span, until)));
        List<Moment> moments = nearest(span -> reach.containsKey(span) && !isOverruled(span, reach.keySet())).stream()
                .map(span -> momentOf(
                        span, requireNonNull(reach.get(span)), wanted.isNow() ? Optional.empty() : span.doubtOf(time)))
                .toList();
        // Another node's clock may never have been touched.
        boolean oneIsCertain = moments.stream()
                .anyMatch(moment -> moment.cautions().isEmpty()
                        && moment.base().verdict().isGood()
                        && !moment.copy().created().plus(Period.EXACT_WITHIN).isBefore(time));
        return moments.stream()
                .filter(moment -> !oneIsCertain || moment.cautions().isEmpty())
                .toList();
    }

    /** Of those that end in the same segment, only the ones with the newest bases. */
    private List<Span> nearest(Predicate<Span> fits) {
        var counts = new HashMap<Map.Entry<Span.Row, Boolean>, Integer>();
        return newestFirst.stream()
                .filter(fits)
                .filter(span ->
                        counts.merge(Map.entry(span.row(), span.base().isGood()), 1, Integer::sum) <= BASES_TRIED)
                .toList();
    }

    /**
     * When a clock is set back, its journal has the same times twice, and the later chain is likelier to have them right. After a
     * very large step, either may be the wrong one.
     */
    private static boolean isOverruled(Span span, Set<Span> inReach) {
        return inReach.stream()
                .anyMatch(later -> later.chain().restartsAfter(span)
                        && span.end().isAfter(later.base().time())
                        && span.end().isBefore(later.base().time().plus(Copy.CLOCK_TOLERANCE)));
    }

    /** After a restore that did not raise the revision, its numbers are used again. */
    private Stream<Moment> ofOneHistory(List<Span> spans, Point.Revision wanted) {
        Span chosen = spans.stream()
                .filter(span -> wanted.near()
                        .map(time -> !span.base().time().isAfter(time))
                        .orElse(true))
                .findFirst()
                .orElse(spans.getLast());
        Predicate<Span> isAlike =
                span -> span.overlapsInTime(chosen) && !chosen.chain().restartsAfter(span);
        Optional<String> doubt = spans.stream()
                .filter(span -> wanted.near().isEmpty() && !isAlike.test(span))
                .findFirst()
                .map(other -> "The journal that ended at " + other.end() + " has a revision " + wanted.number()
                        + " too, which may be of another history. --at chooses by time.");
        return spans.stream()
                .filter(isAlike)
                .map(span -> momentOf(span, chosen.base().time(), doubt));
    }

    /** Those of one second have one name, so that each can stand in for the others. */
    private Moment momentOf(Span span, Instant time, Optional<String> caution) {
        Chain chain = span.chain();
        Copy base = span.base().copy();
        var copy = new Copy(
                chain.folder().id(),
                SnapshotName.parse("journal-at-" + time.getEpochSecond()),
                chain.location(),
                base.size(),
                time);
        return new Moment(
                copy,
                span.base().stored(),
                Playback.of(span, point),
                caution.stream().toList());
    }
}
