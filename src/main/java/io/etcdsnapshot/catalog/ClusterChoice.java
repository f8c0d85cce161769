package io.etcdsnapshot.catalog;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Ownership;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses one cluster among those that share the stores. Where it cannot tell which is meant, it has the operator say. */
public record ClusterChoice(OwnCluster own, Examiner examiner, Reporter reporter) {
    public enum Purpose {
        /** A node that knows its cluster is not content with another's. */
        WATCH,
        READ,
        /** A reinstalled node is a new cluster that wants the old one's data. */
        RESTORE
    }

    /** It may be {@code named} by an id, or the start of one. */
    public Lineage among(List<StoredCopy> copies, Optional<String> named, Purpose purpose) {
        List<StoredCopy> newestFirst =
                copies.stream().sorted(StoredCopy.OLDEST_FIRST.reversed()).toList();
        Lineage chosen = named.map(start -> called(start, newestFirst)).orElseGet(() -> unnamed(newestFirst, purpose));
        return purpose == Purpose.READ || chosen.hasClones() ? chosen : apartFromClones(chosen, newestFirst, purpose);
    }

    /** An id does not tell the original from its clone. Only a node that has saved one of them knows which is its own. */
    private Lineage apartFromClones(Lineage chosen, List<StoredCopy> newestFirst, Purpose purpose) {
        List<ClusterCopies> apart = ClusterCopies.withClonesApart(newestFirst.reversed().stream()
                .filter(copy -> chosen.ownerOf(copy) == Ownership.OURS)
                .toList());
        if (apart.stream().noneMatch(group -> group.cluster().hasClones())) {
            return chosen;
        }
        return Optional.of(own.among(newestFirst))
                .filter(ours -> ours.hasClones() && ours.label().equals(chosen.label()))
                .orElseThrow(() -> Failure.usage(
                        "there are snapshots of a cluster and of its clone: " + choices(apart),
                        purpose == Purpose.WATCH
                                ? "use --recursive, which gives each a row"
                                : "give the name of a snapshot"));
    }

    private Lineage unnamed(List<StoredCopy> newestFirst, Purpose purpose) {
        Lineage ours = own.among(newestFirst);
        if (purpose == Purpose.WATCH && ours.isKnown()) {
            return ours;
        }
        List<ClusterCopies> groups = usable(groups(ours, newestFirst));
        if (purpose == Purpose.RESTORE || groups.isEmpty() || groups.getFirst().cluster() != ours) {
            readEnds(newestFirst);
            ours = own.among(newestFirst);
            groups = usable(groups(ours, newestFirst));
        }
        newestFirst.stream()
                .filter(ours::isOfAClone)
                .findFirst()
                .ifPresent(copy -> reporter.warn(
                        "Passing over the snapshots of another etcd that holds a clone of this cluster, of which the newest is "
                                + copy.name() + ". To use one, give its name."));
        return groups.isEmpty() ? ours.isKnown() ? ours : Lineage.ANY : decide(ours, groups, purpose);
    }

    /** As {@link #areOfSeveral}, but a clone counts, and it reads some of those that do not say whose they are. */
    public boolean areSeveralAmong(List<StoredCopy> oldestFirst) {
        readEnds(oldestFirst.reversed());
        return oldestFirst.size() > 1
                && ClusterCopies.withClonesApart(oldestFirst).size() > 1;
    }

    public static boolean areOfSeveral(List<StoredCopy> copies) {
        return copies.size() > 1 && ClusterCopies.among(copies).size() > 1;
    }

    private Lineage decide(Lineage ours, List<ClusterCopies> groups, Purpose purpose) {
        Lineage first = groups.getFirst().cluster();
        List<ClusterCopies> others = groups.subList(1, groups.size());
        if (purpose == Purpose.RESTORE
                && others.stream().anyMatch(other -> first != ours || mayHaveBeen(ours, other))) {
            throw undecided("there are snapshots of several clusters", groups);
        } else if (first != ours && !others.isEmpty()) {
            throw undecided(
                    "there are snapshots of several clusters, and "
                            + (ours.isKnown() ? "none is this node's" : "nothing tells which is this node's"),
                    groups);
        } else if (purpose == Purpose.WATCH) {
            // A machine that only watches has no cluster of its own. One with another token has, and this is not it.
            return ours.origin().mayShareToken(first.origin()) ? first : ours;
        } else if (first != ours && ours.isKnown()) {
            reporter.warn(
                    "The snapshots are of cluster " + first.label() + ", and this node's is " + ours.label() + ".");
        }
        others.forEach(other -> reporter.warn("Passing over the snapshots of another cluster, of which the newest is "
                + other.newestFirst().getFirst().name() + "; --cluster "
                + other.cluster().label() + " chooses those."));
        return first;
    }

    /** Only of two plain etcds can one be sure that the other is not its own earlier or later self. */
    private static boolean mayHaveBeen(Lineage ours, ClusterCopies other) {
        EtcdIdentity etcd = ours.id().etcd();
        return ours.id().isKubernetes()
                || other.cluster().id().isKubernetes()
                || other.newestFirst().stream()
                        .map(StoredCopy::originIfTold)
                        .anyMatch(theirs -> etcd.sharesChosenPeerUrl(theirs.etcd())
                                || (ours.origin().sharesNode(theirs)
                                        && (!etcd.hasOtherPortsThan(theirs.etcd())
                                                || etcd.sharesChosenName(theirs.etcd()))));
    }

    private Lineage called(String start, List<StoredCopy> newestFirst) {
        StoredCopy.askAbout(newestFirst);
        Predicate<StoredCopy> isCalled = copy -> copy.originIfTold().cluster().isCalled(start);
        if (newestFirst.stream().noneMatch(isCalled)) {
            var _ = newestFirst.stream()
                    .filter(StoredCopy::hidesItsOrigin)
                    .peek(examiner::read)
                    .anyMatch(isCalled);
        }
        List<ClusterCopies> groups = ClusterCopies.among(newestFirst);
        List<ClusterCopies> meant = groups.stream()
                .filter(group -> group.newestFirst().stream().anyMatch(isCalled))
                .toList();
        if (meant.size() > 1) {
            List<ClusterCopies> good = usable(meant);
            List<ClusterCopies> exactly = good.size() == 1
                    ? good
                    : meant.stream()
                            .filter(group -> group.cluster().label().equals(start))
                            .toList();
            if (exactly.size() != 1) {
                throw undecided("--cluster " + start + " could mean more than one cluster", meant);
            }
            return exactly.getFirst().cluster();
        } else if (meant.isEmpty() && !groups.isEmpty()) {
            throw undecided("there is no such snapshot of cluster " + start + ", only of others", groups);
        }
        return meant.stream().map(ClusterCopies::cluster).findFirst().orElseGet(() -> Lineage.called(start));
    }

    /** Of the copies that do not say whose they are, each node's first and last show whether its cluster was replaced in between. */
    private void readEnds(List<StoredCopy> newestFirst) {
        boolean several = ClusterCopies.among(newestFirst).size() > 1;
        newestFirst.stream()
                .filter(copy -> copy.hidesItsOrigin()
                        && (several || !copy.originIfTold().etcd().hasAnId()))
                .collect(groupingBy(StoredCopy::originIfTold))
                .values()
                .stream()
                .map(Snapshot::of)
                .flatMap(run -> Stream.of(run.getFirst().best(), run.getLast().best()))
                .forEach(examiner::read);
    }

    /** With this node's first, if there is any of it. */
    private static List<ClusterCopies> groups(Lineage ours, List<StoredCopy> newestFirst) {
        Map<Boolean, List<StoredCopy>> byOwner = newestFirst.stream()
                .filter(not(ours::isOfAClone))
                .collect(Collectors.partitioningBy(copy -> ours.isKnown() && ours.ownerOf(copy) == Ownership.OURS));
        return Stream.concat(
                        Stream.of(new ClusterCopies(ours, byOwner.getOrDefault(true, List.of()))),
                        ClusterCopies.among(byOwner.getOrDefault(false, List.of())).stream())
                .toList();
    }

    /** What a wipe has left is no cluster to choose. One whose store will not say may be. */
    private List<ClusterCopies> usable(List<ClusterCopies> groups) {
        return groups.stream()
                .filter(group -> group.newestFirst().stream()
                        .anyMatch(
                                copy -> Attempt.of(() -> examiner.compare(copy).isGood())
                                        .value()
                                        .orElse(true)))
                .toList();
    }

    private static String choices(List<ClusterCopies> groups) {
        return groups.stream()
                .map(group -> group.cluster().label() + " (newest: "
                        + group.newestFirst().getFirst().name() + ")")
                .sorted()
                .collect(joining(", "));
    }

    private static Failure undecided(String problem, List<ClusterCopies> groups) {
        return Failure.usage(
                problem + ": " + choices(groups),
                groups.stream().map(group -> group.cluster().label()).distinct().count() == groups.size()
                        ? "choose one with --cluster ID"
                        : "give the name of a snapshot");
    }
}
