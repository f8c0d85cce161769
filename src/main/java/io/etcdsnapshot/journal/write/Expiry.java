package io.etcdsnapshot.journal.write;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Ownership;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Which chains have served their time.
 *
 * @param fewest so many stay in any case, so that a clock which jumps ahead cannot take them all at once
 */
record Expiry(Instant cutOff, long fewest) {
    static Expiry at(Instant now, JournalIntervals intervals) {
        return new Expiry(
                now.minus(intervals.keep()),
                Math.ceilDiv(intervals.keep().toSeconds(), intervals.baseEvery().toSeconds()));
    }
    /**
     * Those before the newest one whose base is older than the cut-off, since that alone gives every later moment. The last
     * chain of each cluster stays: its successor may be a reinstalled node that wants its data.
     *
     * @param chains all of them ours to remove, oldest first
     */
    List<Chain> among(List<Chain> chains) {
        int firstKept = newestOldEnough(chains, Chain::goodBase);
        // A suspect one pushes out only its like.
        int firstSuspectKept = newestOldEnough(chains, Chain::usableBase);
        return IntStream.range(0, chains.size())
                .filter(i -> i < firstKept
                        || (i < firstSuspectKept && isSuspect(chains.get(i)))
                        || (i < chains.size() - 1 && hasOnlyOldSteps(chains.get(i))))
                .filter(i -> !isLastOfItsCluster(chains.get(i), chains.subList(i + 1, chains.size())))
                .mapToObj(chains::get)
                // A base that was taken while the clock stood in the past only looks old.
                .filter(chain -> chain.segments().stream()
                        .noneMatch(file -> file.name().until().isAfter(cutOff)))
                .toList();
    }

    /**
     * Those that may go before their time, if there is no room. The suspect ones come first, and then the oldest. The newest with a base
     * stays, and so does the last good one of each cluster.
     */
    static List<Chain> expendable(List<Chain> chains) {
        int newestUsable = newest(chains, Chain::usableBase);
        int newestGood = newest(chains, Chain::goodBase);
        return IntStream.range(0, newestUsable)
                .filter(i -> !(i == newestGood && chains.get(i).goodBase().isPresent()))
                .filter(i -> !isLastOfItsCluster(chains.get(i), chains.subList(i + 1, chains.size())))
                .mapToObj(chains::get)
                .filter(not(Chain::wasDropped))
                .sorted(comparing(chain -> !isSuspect(chain)))
                .toList();
    }

    private boolean hasOnlyOldSteps(Chain chain) {
        return chain.wasDropped()
                && chain.steps()
                        .allMatch(step ->
                                step.after().isBefore(cutOff) && step.before().isBefore(cutOff));
    }

    private static boolean isSuspect(Chain chain) {
        return chain.goodBase().isEmpty() && chain.usableBase().isPresent();
    }

    private static int newest(List<Chain> chains, Function<Chain, Optional<Chain.Base>> baseOf) {
        return IntStream.range(0, chains.size())
                .filter(i -> baseOf.apply(chains.get(i)).isPresent())
                .max()
                .orElse(0);
    }

    private int newestOldEnough(List<Chain> chains, Function<Chain, Optional<Chain.Base>> baseOf) {
        return IntStream.range(0, chains.size())
                .filter(i -> chains.size() - i >= fewest)
                .filter(i -> baseOf.apply(chains.get(i))
                                .filter(base -> !base.time().isAfter(cutOff))
                                .isPresent()
                        && !chains.get(i).segments().isEmpty())
                .max()
                .orElse(0);
    }

    /** Of release 2, the base of a plain etcd says too little to be told from those after a restore. */
    private static boolean isLastOfItsCluster(Chain chain, List<Chain> later) {
        return chain.goodBase()
                        .map(Expiry::originOf)
                        .filter(origin ->
                                origin.cluster().isKubernetes() || origin.etcd().isComplete())
                        .isPresent()
                && later.stream().noneMatch(other -> areOfOneCluster(other, chain, Chain::goodBase));
    }

    private static boolean areOfOneCluster(Chain ours, Chain other, Function<Chain, Optional<Chain.Base>> baseOf) {
        return baseOf.apply(ours)
                .map(Expiry::originOf)
                .flatMap(us -> baseOf.apply(other)
                        .map(Expiry::originOf)
                        .filter(them ->
                                us.cluster().isKubernetes() || !them.cluster().isKubernetes())
                        .map(them -> Ownership.of(us, them)))
                .equals(Optional.of(Ownership.OURS));
    }

    /**
     * The chains in a shared store that are certainly this journal's, or those of an earlier one on this node and cluster.
     *
     * @param own those on this node's disk
     * @return oldest first
     */
    static List<Chain> ours(List<Chain> stored, List<Chain> own) {
        Predicate<Chain> isOwn = chain -> own.stream()
                .anyMatch(mine -> !mine.journal().isEmpty() && mine.journal().equals(chain.journal()));
        Predicate<Chain> isForerunner = chain -> own.stream()
                .anyMatch(mine -> mine.id().node().equals(chain.id().node())
                        && areOfOneCluster(mine, chain, Chain::usableBase)
                        && chain.id().stamp().compareTo(mine.id().stamp()) < 0);
        return Stream.concat(
                        stored.stream()
                                .filter(isOwn.negate().and(isForerunner))
                                .sorted(comparing(chain -> chain.id().stamp())),
                        stored.stream().filter(isOwn))
                .toList();
    }

    static void remove(Chain expired, Reporter reporter) {
        expired.remove();
        if (!expired.wasDropped()) { // Its removal was told then.
            reporter.info("Removed the chain " + expired.location() + ", which is older than --keep.");
        }
    }

    private static Origin originOf(Chain.Base base) {
        return base.stored().origin();
    }
}
