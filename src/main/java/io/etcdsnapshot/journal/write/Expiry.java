package io.etcdsnapshot.journal.write;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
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
     * chain of each Kubernetes cluster stays: its successor may be a reinstalled node that wants its data.
     *
     * @param chains all of them ours to remove, oldest first
     */
    List<Chain> among(List<Chain> chains) {
        int firstKept = IntStream.range(0, chains.size())
                .filter(i -> chains.size() - i >= fewest)
                .filter(i -> chains.get(i)
                                .goodBase()
                                .filter(base -> !base.time().isAfter(cutOff))
                                .isPresent()
                        && !chains.get(i).segments().isEmpty())
                .max()
                .orElse(0);
        var lastOfCluster = new HashMap<String, ChainId>();
        chains.forEach(chain -> chain.goodBase()
                .map(base -> base.origin().uid())
                .filter(not(String::isEmpty))
                .ifPresent(uid -> lastOfCluster.put(uid, chain.id())));
        return chains.subList(0, firstKept).stream()
                .filter(chain -> !lastOfCluster.containsValue(chain.id()))
                // A base that was taken while the clock stood in the past only looks old.
                .filter(chain -> chain.segments().stream()
                        .noneMatch(file -> file.name().until().isAfter(cutOff)))
                .toList();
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
                        && !uidOf(mine).isEmpty()
                        && uidOf(mine).equals(uidOf(chain))
                        && chain.id().stamp().compareTo(mine.id().stamp()) < 0);
        return Stream.concat(
                        stored.stream()
                                .filter(isOwn.negate().and(isForerunner))
                                .sorted(comparing(chain -> chain.id().stamp())),
                        stored.stream().filter(isOwn))
                .toList();
    }

    private static String uidOf(Chain chain) {
        return chain.goodBase().map(base -> base.origin().uid()).orElse("");
    }
}
