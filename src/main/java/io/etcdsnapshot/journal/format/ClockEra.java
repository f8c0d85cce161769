package io.etcdsnapshot.journal.format;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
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

    /** A step, and the number of its chain. */
    private record Placed(ClockStep step, long chain) {}

    /** Of the chains that one journal has in a store, oldest first. There are none unless its clock was stepped. */
    static List<ClockEra> allOf(List<Chain> chains) {
        Stream<Placed> noted =
                chains.stream().flatMap(chain -> chain.steps().map(step -> new Placed(step, chain.number())));
        Stream<Placed> unnoted =
                IntStream.range(1, chains.size()).boxed().flatMap(i -> stepBetween(chains.get(i - 1), chains.get(i)));
        return Stream.concat(noted, unnoted)
                .sorted(comparingLong(each -> each.step().number()))
                .collect(groupingBy(each -> each.step().since()))
                .values()
                .stream()
                .flatMap(ClockEra::around)
                .toList();
    }

    /** One that came with a restart of the node, or that format 1 saw, shows only in that a chain begins before the last has ended. */
    private static Stream<Placed> stepBetween(Chain earlier, Chain later) {
        if (earlier.segments().isEmpty()
                || earlier.steps().anyMatch(ClockStep::endsItsChain)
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
                .map(step -> new Placed(step, earlier.number()));
    }

    /** Of the steps that one clock has made since its node started, in order. */
    private static Stream<ClockEra> around(List<Placed> steps) {
        var offsets = new ArrayList<>(List.of(Duration.ZERO));
        steps.forEach(each -> offsets.add(offsets.getLast().plus(each.step().size())));
        Duration last = offsets.getLast();
        IntPredicate isAsLast = i -> offsets.get(i).minus(last).abs().compareTo(SAME_READING) <= 0;
        IntPredicate isWrong = i -> !isAsLast.test(i) && IntStream.range(0, i).anyMatch(isAsLast);
        Duration latest = IntStream.range(0, offsets.size())
                .filter(isWrong.negate())
                .mapToObj(offsets::get)
                .reduce(last, (one, other) -> Collections.max(List.of(one, other)));
        return IntStream.range(0, offsets.size()).mapToObj(i -> {
            Optional<Placed> start = i == 0 ? Optional.empty() : Optional.of(steps.get(i - 1));
            Optional<Placed> end = i == steps.size() ? Optional.empty() : Optional.of(steps.get(i));
            return new ClockEra(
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
    public Optional<String> doubtOf(Instant time, String node) {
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
