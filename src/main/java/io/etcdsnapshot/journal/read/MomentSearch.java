package io.etcdsnapshot.journal.read;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.Span;
import io.etcdsnapshot.read.Moment;
import io.etcdsnapshot.read.Point;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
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
                        .reversed())
                .toList();
        this.point = point;
    }

    List<Moment> moments(Instant now) {
        return switch (point) {
            case Point.Time(var time) ->
                nearest(span -> !span.base().time().isAfter(time) && !isOverruled(span, time)).stream()
                        .map(span -> momentOf(span, span.reachTo(time, now).orElseThrow(), wipeBefore(span)))
                        .toList();
            case Point.Revision wanted ->
                nearest(span -> span.has(wanted.number())).stream()
                        .collect(groupingBy(span -> span.base().origin().clusterId()))
                        .values()
                        .stream()
                        .flatMap(ofOneCluster -> ofOneHistory(ofOneCluster, wanted))
                        .toList();
        };
    }

    /** Of those that end in the same segment, only the ones with the newest bases. */
    private List<Span> nearest(Predicate<Span> fits) {
        var counts = new HashMap<Span.Row, Integer>();
        return newestFirst.stream()
                .filter(fits)
                .filter(span -> counts.merge(span.row(), 1, Integer::sum) <= BASES_TRIED)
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

    /** Whoever asks for the newest moment after a disaster may not know that it is of an empty etcd. */
    private Optional<String> wipeBefore(Span span) {
        return newestFirst.stream()
                .filter(earlier -> newestFirst.stream()
                        .anyMatch(first ->
                                first.row().equals(span.row()) && first.chain().restartsAfter(earlier)))
                .max(comparingLong((Span earlier) -> earlier.chain().number()).thenComparing(Span::end))
                .filter(earlier -> span.base().revision() < earlier.lastRevision() / 10
                        || (span.base().revision() == 1 && earlier.lastRevision() > 1))
                .map(earlier ->
                        "etcd started afresh before this moment, as it does when its data is wiped. For the last state before that, use --at "
                                + earlier.end() + ".");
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
                chain.folder().bases(),
                base,
                span.base().origin(),
                Playback.of(span, point),
                caution.stream().toList());
    }
}
