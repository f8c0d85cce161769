package io.etcdsnapshot.journal.format;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The stretch of a journal between two steps of its node's clock. Nothing tells which of its readings was right, except that a clock
 * which has come back to an earlier reading was wrong in between.
 *
 * @param from the earliest time that it may have recorded, by either reading
 * @param to the latest
 * @param isWrong whether its times are known to be of no use
 * @param early how much earlier its times are than another reading that may be right
 * @param late how much later they are than the clock's last reading
 */
public record ClockEra(
        String journal,
        String node,
        long firstChain,
        long lastChain,
        Instant from,
        Instant to,
        long firstRevision,
        long lastRevision,
        boolean isWrong,
        Duration early,
        Duration late) {
    /** Whoever sets a clock back again, by hand or not, comes this near. */
    private static final Duration SAME_READING = Duration.ofSeconds(1);

    /** A step, with the journal and the number of its chain. */
    private record Placed(ClockStep step, String journal, long chain) {
        static Placed in(Chain chain, ClockStep step) {
            return new Placed(step, chain.journal(), chain.number());
        }
    }

    /** Of some chains, from any stores, since one may have missed a step that another has. There are none unless a clock was stepped. */
    public static List<ClockEra> allOf(List<Chain> chains) {
        List<Placed> noted = chains.stream()
                .flatMap(chain -> chain.steps().map(step -> Placed.in(chain, step)))
                .toList();
        Set<ChainId> ended = noted.stream()
                .map(Placed::step)
                .filter(ClockStep::endsItsChain)
                .map(ClockStep::chain)
                .collect(toSet());
        Stream<Placed> unnoted = chains.stream()
                .collect(groupingBy(chain -> Map.entry(chain.folder().id(), chain.journal())))
                .values()
                .stream()
                .flatMap(own ->
                        IntStream.range(1, own.size()).boxed().flatMap(i -> stepBetween(own.get(i - 1), own.get(i))))
                .filter(each -> ended.add(each.step().chain()));
        return Stream.concat(noted.stream().distinct(), unnoted)
                .sorted(comparingLong(each -> each.step().number()))
                .collect(
                        groupingBy(each -> Map.entry(each.journal(), each.step().since())))
                .values()
                .stream()
                .flatMap(ClockEra::around)
                .toList();
    }

    /** One that came with a restart of the node, or that format 1 saw, shows only in that a chain begins before the last has ended. */
    private static Stream<Placed> stepBetween(Chain earlier, Chain later) {
        if (earlier.segments().isEmpty()
                || later.note().filter(note -> !note.gap().isEmpty()).isEmpty()) {
            return Stream.empty();
        }
        SegmentName last = earlier.segments().getLast().name();
        Instant since =
                earlier.bases().stream().map(Chain.Base::time).findFirst().orElse(last.until());
        return later.bases().stream()
                .limit(1)
                .map(base -> new ClockStep(earlier.id(), since, 1, last.to(), last.until(), base.time()))
                .filter(ClockStep::endsItsChain)
                .map(step -> Placed.in(earlier, step));
    }

    /** Of the steps that one clock has made since its node started, in order. */
    private static Stream<ClockEra> around(List<Placed> steps) {
        var offsets = new ArrayList<>(List.of(Duration.ZERO));
        steps.forEach(each -> offsets.add(offsets.getLast().plus(each.step().size())));
        Duration last = offsets.getLast();
        List<Duration> fromLast =
                offsets.stream().map(offset -> offset.minus(last).abs()).toList();
        IntPredicate isWrong = i -> fromLast.get(i).compareTo(ClockStep.SMALLEST) > 0
                && fromLast.subList(0, i).stream()
                        .anyMatch(earlier -> earlier.compareTo(SAME_READING) <= 0
                                && earlier.compareTo(fromLast.get(i).dividedBy(2)) < 0);
        Duration latest = IntStream.range(0, offsets.size())
                .filter(isWrong.negate())
                .mapToObj(offsets::get)
                .reduce(last, (one, other) -> Collections.max(List.of(one, other)));
        return IntStream.range(0, offsets.size()).mapToObj(i -> {
            Optional<Placed> start = i == 0 ? Optional.empty() : Optional.of(steps.get(i - 1));
            Optional<Placed> end = i == steps.size() ? Optional.empty() : Optional.of(steps.get(i));
            return new ClockEra(
                    steps.getFirst().journal(),
                    steps.getFirst().step().chain().node(),
                    start.map(each -> each.chain() + (each.step().endsItsChain() ? 1 : 0))
                            .orElse(0L),
                    end.map(Placed::chain).orElse(Long.MAX_VALUE),
                    start.map(each -> Collections.min(readingsOf(each)))
                            .orElse(steps.getFirst().step().since()),
                    end.map(each -> Collections.max(readingsOf(each))).orElse(Instant.MAX),
                    start.map(each -> each.step().revision()).orElse(0L),
                    end.map(each -> each.step().revision()).orElse(Long.MAX_VALUE),
                    isWrong.test(i),
                    latest.minus(offsets.get(i)),
                    offsets.get(i).minus(last));
        });
    }

    private static List<Instant> readingsOf(Placed each) {
        return List.of(each.step().before(), each.step().after());
    }

    public boolean covers(Instant time) {
        return !time.isBefore(from) && time.isBefore(to);
    }

    /** Whether what its node has dated so may really be from after a time. */
    public boolean mayPutAfter(Instant dated, Instant time) {
        // A snapshot's date is rounded down.
        return early.compareTo(ClockStep.SMALLEST) > 0
                && (covers(dated) || covers(dated.plusSeconds(1)))
                && dated.plus(early).isAfter(time);
    }

    /** The same time in pieces, of which none that it is known to have wrong is exact. */
    Stream<Period> cut(Period period) {
        if (!isWrong
                || period.kind() != Period.Kind.EXACT
                || period.to().isBefore(from)
                || !period.from().isBefore(to)) {
            return Stream.of(period);
        }
        boolean hasStart = period.from().isBefore(from);
        boolean hasEnd = !period.to().isBefore(to);
        var within = new Period(
                Period.Kind.LATE,
                hasStart ? from : period.from(),
                hasEnd ? to : period.to(),
                hasStart
                        ? Math.clamp(firstRevision, period.firstRevision(), period.lastRevision())
                        : period.firstRevision(),
                hasEnd
                        ? Math.clamp(lastRevision, period.firstRevision(), period.lastRevision())
                        : period.lastRevision(),
                "");
        var pieces = new ArrayList<>(List.of(within));
        if (hasStart) {
            pieces.addFirst(
                    new Period(period.kind(), period.from(), from, period.firstRevision(), within.firstRevision(), ""));
        }
        if (hasEnd) {
            pieces.add(new Period(period.kind(), to, period.to(), within.lastRevision(), period.lastRevision(), ""));
        }
        return pieces.stream();
    }

    /** Why a moment of this era cannot be told for certain, if that is so. */
    public Optional<String> doubtOf(Instant time) {
        String cause = "The clock of " + node
                + " has been set, so the journal cannot tell the time of this moment for certain. ";
        if (early.compareTo(ClockStep.SMALLEST) > 0) {
            return Optional.of(cause + "It may hold changes from up to " + Text.duration(early) + " after it. `--at "
                    + time.minus(early) + "` holds none of those.");
        }
        return late.compareTo(ClockStep.SMALLEST) > 0
                ? Optional.of(cause + "It may lack the changes of the last " + Text.duration(late) + " before it.")
                : Optional.empty();
    }
}
