package io.etcdsnapshot.backup.prune;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.Examiner;
import io.etcdsnapshot.catalog.Lineage;
import io.etcdsnapshot.catalog.OwnCluster;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.retention.Reason;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.Series;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Verdict;
import java.time.Clock;
import java.time.ZonedDateTime;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Applies a policy to what one store holds. It finds out what retention needs to know, and no more. */
public record RetentionCheck(Catalog catalog, OwnCluster own, Examiner examiner, String node, Clock clock) {
    /** The {@code coming} copies are ours, and are weighed as if they were in the store already */
    public List<Decision> decide(Policy policy, List<Copy> listed, List<Copy> coming) {
        var nodes = new HashSet<>(own.nodes());
        nodes.add(node);
        List<Copy> all = Stream.concat(listed.stream(), coming.stream()).toList();
        List<Decision> hopeful = weigh(policy, nodes, all, _ -> true);
        if (hopeful.stream().allMatch(Decision::keep)) {
            return hopeful;
        }
        List<StoredCopy> candidates = hopeful.stream()
                .map(Decision::copy)
                .filter(not(Set.copyOf(coming)::contains))
                .map(catalog::get)
                .toList();
        Lineage ours = clusterAmong(candidates);
        var exempt = new HashMap<Copy, Reason>();
        candidates.forEach(copy -> exemption(copy, ours).ifPresent(reason -> exempt.put(copy.copy(), reason)));
        Set<Copy> witnesses = ours.witnessesOfClones(candidates);
        candidates.forEach(copy -> nodes.add(copy.marks().node()));
        List<Copy> counted = all.stream().filter(not(exempt::containsKey)).toList();
        // Those that are likely to stay are the ones that retention will ask about, so ask side by side.
        List<StoredCopy> likely = kept(weigh(policy, nodes, counted, _ -> true)).stream()
                .sorted(Copy.OLDEST_FIRST)
                .map(catalog::get)
                .toList();
        likely.stream().collect(groupingBy(StoredCopy::store)).forEach((store, held) -> {
            var _ = Task.map(held, store.parallelism(), StoredCopy::verdict);
        });
        // Oldest first, each finds the one before it compared already.
        likely.stream().filter(copy -> !coming.contains(copy.copy())).forEach(examiner::isGood);
        List<Decision> weighed = weigh(policy, nodes, counted, copy -> examiner.isGood(catalog.get(copy)));
        // One that could not be examined pushes no other out, and may itself be the last good one.
        Set<Copy> unproven = kept(weigh(
                policy, nodes, counted, copy -> catalog.get(copy).verdict().isGood()));
        Set<String> linkTargets = listed.stream()
                .flatMap(copy -> catalog.get(copy).store().linkTarget(copy).stream())
                .map(target -> String.valueOf(target.getFileName()))
                .collect(toSet());
        return Stream.concat(
                        weighed.stream()
                                .map(decision -> decision.unless(
                                                linkTargets.contains(
                                                        decision.copy().name().toString()),
                                                Reason.Exempt.LINKED_TO)
                                        .unless(unproven.contains(decision.copy()), Reason.Exempt.NOT_EXAMINED)
                                        .unless(witnesses.contains(decision.copy()), Reason.Exempt.WITNESS_OF_A_CLONE)),
                        exempt.entrySet().stream().map(each -> new Decision(each.getKey(), each.getValue())))
                .sorted(comparing(Decision::copy, Copy.OLDEST_FIRST))
                .toList();
    }

    private static Set<Copy> kept(List<Decision> decisions) {
        return decisions.stream().filter(Decision::keep).map(Decision::copy).collect(toSet());
    }

    private List<Decision> weigh(Policy policy, Set<String> nodes, List<Copy> copies, Predicate<Copy> isGood) {
        var series = new Series(policy.series(), nodes);
        Collection<List<Copy>> groups = switch (policy.scope()) {
            case NODE -> series.byNode(copies).values();
            case CLUSTER -> List.of(series.among(copies));
        };
        return groups.stream()
                .flatMap(group -> policy.retention().decide(group, isGood, ZonedDateTime.now(clock)).stream())
                .toList();
    }

    /** Nothing goes from a store that will not say whose its copies are. */
    private Lineage clusterAmong(List<StoredCopy> candidates) {
        Lineage atFirst = own.among(candidates);
        candidates.forEach(copy -> {
            var _ = copy.origin();
            var _ = examiner.ownerOf(copy, atFirst);
        });
        return own.amongAllSeries(candidates);
    }

    /** Why a copy stays and is not counted. */
    private static Optional<Reason> exemption(StoredCopy copy, Lineage ours) {
        ClusterId theirs = copy.origin().cluster();
        Ownership owner = ours.ownerOf(copy);
        if (copy.store().linkTarget(copy.copy()).isPresent()) {
            return Optional.of(Reason.Exempt.LINK);
        } else if (owner == Ownership.FOREIGN) {
            return Optional.of(Reason.Exempt.OTHER_CLUSTER);
        } else if (copy.store().isOnDisk()
                && copy.verdict() instanceof Verdict.Damaged
                && copy.obstacle().isPresent()) {
            return Optional.of(Reason.Exempt.UNREAD);
        } else if (theirs.uid().isEmpty()
                && copy.claimed().filter(not(Summary::isLegible)).isPresent()) {
            return Optional.of(Reason.Exempt.SUMMARY_ILLEGIBLE);
        } else if (theirs.isKubernetes()
                && (owner == Ownership.UNKNOWN || !ours.id().isKubernetes())) {
            // A wiped etcd is the same etcd, and must not age out what it has lost.
            return Optional.of(Reason.Exempt.MAYBE_OTHER_CLUSTER);
        }
        return owner == Ownership.OURS
                ? Optional.empty()
                : Optional.of(copy.obstacle().isPresent() ? Reason.Exempt.UNREAD : Reason.Exempt.OF_UNKNOWN_CLUSTER);
    }
}
