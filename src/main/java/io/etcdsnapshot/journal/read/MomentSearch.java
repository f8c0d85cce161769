package io.etcdsnapshot.journal.read;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.Span;
import io.etcdsnapshot.read.Moment;
import io.etcdsnapshot.read.Point;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which spans lead to a point, and what should be said of each. */
final class MomentSearch {
    /** One to use, and one in case that is damaged. */
    private static final int BASES_TRIED = 2;

    private final List<Span> newestFirst;
    private final Point point;

    MomentSearch(List<Span> spans, Point point) {
        this.newestFirst = spans.stream()
                .sorted(comparing((Span span) -> span.base().time())
                        .thenComparingLong(span -> span.chain().number())
                        .reversed()
                        // Of a fork, the course that was cut off saw the time in which the other only seems to have
                        // been idle.
                        .thenComparing(Span::end))
                .toList();
        this.point = point;
    }

    List<Moment> moments(Instant now) {
        return switch (point) {
            case Point.Time(var time) ->
                nearest(span -> !span.base().time().isAfter(time) && !isOverruled(span, time)).stream()
                        .map(span -> momentOf(span, span.reachTo(time, now).orElseThrow(), Optional.empty()))
                        .toList();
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
     * When a clock is corrected, its journal has the same times twice, and the later chain has them right. After a very large
     * step, either may be the wrong one.
     */
    private boolean isOverruled(Span span, Instant time) {
        return newestFirst.stream()
                .anyMatch(later -> later.chain().restartsAfter(span)
                        && !later.base().time().isAfter(time)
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
