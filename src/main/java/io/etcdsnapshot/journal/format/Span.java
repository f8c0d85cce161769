package io.etcdsnapshot.journal.format;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What can be built from one base: its own state, and that of each revision in the unbroken row of segments behind it. That
 * row runs on through the chains that continue its own.
 *
 * @param segments from the one that covers the base's revision; none if the store has yet to get that
 * @param lastChain the number of the chain in which it ends
 * @param eras those of its node's clock that it may have part of
 */
public record Span(Chain chain, Chain.Base base, List<SegmentFile> segments, long lastChain, List<ClockEra> eras) {
    /** One for each usable base. There are more if a journal directory was put back from an image, and went on from there. */
    public static List<Span> allOf(List<Chain> chains) {
        List<List<SegmentFile>> rows = rowsOf(chains);
        List<ClockEra> eras = ClockEra.allOf(chains);
        Map<ChainId, Long> numbers = chains.stream().collect(toMap(Chain::id, Chain::number));
        var spans = new ArrayList<Span>();
        for (Chain chain : chains) {
            for (Chain.Base base :
                    chain.bases().stream().filter(Chain.Base::isUsable).toList()) {
                List<List<SegmentFile>> behind = rows.stream()
                        .map(row -> behind(chain, base, row))
                        .filter(not(List::isEmpty))
                        .toList();
                for (List<SegmentFile> row : behind.isEmpty() ? List.of(List.<SegmentFile>of()) : behind) {
                    long last = row.isEmpty()
                            ? chain.number()
                            : numbers.getOrDefault(row.getLast().chain(), 0L);
                    spans.add(new Span(chain, base, row, last, List.of()).within(eras));
                }
            }
        }
        return spans;
    }

    /** With those of these eras that it may have part of. */
    public Span within(List<ClockEra> known) {
        return new Span(
                chain,
                base,
                segments,
                lastChain,
                known.stream()
                        .filter(era -> era.journal().equals(chain.journal())
                                && era.firstChain() <= lastChain
                                && chain.number() <= era.lastChain())
                        .toList());
    }

    /** Each is followed back from its last segment, by the checksums that tie them. */
    private static List<List<SegmentFile>> rowsOf(List<Chain> chains) {
        var byId = new LinkedHashMap<SegmentName.Id, SegmentFile>();
        chains.forEach(chain ->
                chain.segments().forEach(file -> byId.putIfAbsent(file.name().id(), file)));
        Set<SegmentName.Id> followed =
                byId.values().stream().map(file -> file.name().before()).collect(toSet());
        return byId.values().stream()
                .filter(file -> !followed.contains(file.name().id()))
                .map(last -> rowTo(last, byId))
                .toList();
    }

    private static List<SegmentFile> rowTo(SegmentFile last, Map<SegmentName.Id, SegmentFile> byId) {
        var row = new ArrayList<SegmentFile>();
        for (SegmentFile file = last; file != null; file = byId.get(file.name().before())) {
            row.add(file);
        }
        return List.copyOf(row.reversed());
    }

    private static List<SegmentFile> behind(Chain chain, Chain.Base base, List<SegmentFile> row) {
        int first = IntStream.range(0, row.size())
                .dropWhile(i -> !row.get(i).chain().equals(chain.id()))
                .filter(i -> row.get(i).name().covers(base.revision()))
                .findFirst()
                .orElse(row.size());
        return row.subList(first, row.size());
    }

    /** The same for all the spans that end in one segment. */
    public record Row(StoreId store, Optional<SegmentName.Id> last) {}

    public Row row() {
        return new Row(
                chain.folder().id(),
                segments.reversed().stream().findFirst().map(file -> file.name().id()));
    }

    /** Of each row, the span with the oldest base, which holds all that the others do. */
    public static List<Span> longestOf(List<Span> oldestFirst) {
        var rows = new HashSet<Row>();
        return oldestFirst.stream()
                .filter(span -> !span.segments().isEmpty() && rows.add(span.row()))
                .toList();
    }

    public long lastRevision() {
        return segments.isEmpty() ? base.revision() : segments.getLast().name().to();
    }

    public Instant end() {
        return segments.isEmpty()
                ? base.time()
                : later(base.time(), segments.getLast().name().until());
    }

    private static Instant later(Instant one, Instant other) {
        return one.isAfter(other) ? one : other;
    }

    public boolean includes(SegmentFile file) {
        return segments.reversed().stream().anyMatch(own -> own.name().equals(file.name()));
    }

    public boolean has(long revision) {
        return base.revision() <= revision && revision <= lastRevision();
    }

    /** Two that hold the same revision at the same time are of one history, even if two nodes have kept them. */
    public boolean overlapsInTime(Span other) {
        return !base.time().isAfter(other.end()) && !other.base.time().isAfter(end());
    }

    /** The segments in which something may have arrived between two times. A late one tells nothing by its mark. */
    public List<SegmentFile> between(Instant from, Instant to) {
        return IntStream.range(0, segments.size())
                .takeWhile(i -> i == 0 || !segments.get(i - 1).name().until().isAfter(to))
                .mapToObj(segments::get)
                .filter(file -> file.name().late()
                        || !file.name().until().plus(Period.EXACT_WITHIN).isBefore(from))
                .toList();
    }

    public boolean isEncrypted() {
        return base.copy().name().isEncrypted();
    }

    /** Its time, cut wherever the revisions began or ceased to arrive late, or the clock to be wrong. */
    public List<Period> periods() {
        List<Period> periods = periodsAsRecorded();
        for (ClockEra era : eras) {
            periods = periods.stream().flatMap(era::cut).toList();
        }
        return periods;
    }

    /** The time up to which its changes may be taken for a wanted one. That is earlier if its clock was wrong then. */
    public Instant limitFor(Instant wanted) {
        return eras.stream()
                .filter(era -> era.isWrong() && era.covers(wanted))
                .map(ClockEra::from)
                .min(naturalOrder())
                .map(start -> limitFor(start.minusMillis(1)))
                .orElse(wanted);
    }

    /** Why its state at that time cannot be told for certain, if its clock has been stepped. */
    public Optional<String> doubtOf(Instant time) {
        return eras.stream()
                .filter(era -> !era.isWrong() && era.covers(time))
                .max(comparing(ClockEra::early).thenComparing(ClockEra::late))
                .flatMap(era -> era.doubtOf(time));
    }

    private List<Period> periodsAsRecorded() {
        var periods = new ArrayList<>(
                List.of(new Period(Period.Kind.EXACT, base.time(), base.time(), base.revision(), base.revision(), "")));
        for (SegmentFile file : segments) {
            SegmentName name = file.name();
            Period.Kind kind = name.late() ? Period.Kind.LATE : Period.Kind.EXACT;
            Period last = periods.getLast();
            Period before = last.kind() == kind
                    ? periods.removeLast()
                    : new Period(kind, last.to(), last.to(), last.lastRevision(), last.lastRevision(), "");
            periods.add(new Period(
                    kind, before.from(), later(before.to(), name.until()), before.firstRevision(), name.to(), ""));
        }
        return periods;
    }

    /** The latest time, up to the one that is wanted, whose state it is known to give exactly. */
    public Optional<Instant> reachTo(Instant wanted, Instant now) {
        Instant limit = limitFor(wanted);
        return periods().reversed().stream()
                // A mark from a clock that had jumped ahead would vouch for all the time in between.
                .filter(period ->
                        period.kind() == Period.Kind.EXACT && !period.from().isAfter(limit))
                .map(period ->
                        period.to().isAfter(now.plus(Copy.CLOCK_TOLERANCE)) ? lastMarkBy(now, period) : period.to())
                .map(end -> end.isAfter(limit) ? limit : end)
                .findFirst();
    }

    private Instant lastMarkBy(Instant now, Period period) {
        return segments.stream()
                .map(file -> file.name().until())
                .filter(not(now::isBefore))
                .reduce(period.from(), Span::later);
    }
}
