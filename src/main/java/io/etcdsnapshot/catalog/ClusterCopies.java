package io.etcdsnapshot.catalog;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.store.ClusterNotes;
import io.etcdsnapshot.store.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The copies of one cluster, among those of several. */
public record ClusterCopies(Lineage cluster, List<StoredCopy> newestFirst) {
    /** Each is built around the copy that says most of it. A copy that says nothing is in none. */
    static List<ClusterCopies> among(List<StoredCopy> newestFirst) {
        return among(newestFirst, (cluster, _) -> cluster);
    }

    /** A clone has the id of its original, and must not make that look fresh. */
    static List<ClusterCopies> withClonesApart(List<StoredCopy> oldestFirst) {
        return among(oldestFirst.reversed(), Lineage::withoutClones);
    }

    /** Whether a cluster with one of these labels shares the folder with a clone. */
    public static boolean showACloneOf(Set<String> labels, List<StoredCopy> oldestFirst) {
        return withClonesApart(ends(oldestFirst)).stream()
                .anyMatch(group -> group.cluster.hasClones() && labels.contains(group.cluster.label()));
    }

    private static List<ClusterCopies> among(
            List<StoredCopy> newestFirst, BiFunction<Lineage, List<StoredCopy>, Lineage> narrowing) {
        var groups = new ArrayList<ClusterCopies>();
        List<StoredCopy> left =
                newestFirst.stream().filter(ClusterCopies::isLabelled).toList();
        while (!left.isEmpty()) {
            StoredCopy seed = Collections.min(
                    left,
                    comparing((StoredCopy copy) ->
                                    copy.originIfTold().cluster().uid().isEmpty())
                            .thenComparing(copy -> copy.originIfTold().cluster() instanceof ClusterId.Unknown));
            Lineage cluster = narrowing.apply(Lineage.around(seed.originIfTold(), left, Set::of), newestFirst);
            Map<Boolean, List<StoredCopy>> byOwner = left.stream()
                    .collect(
                            Collectors.partitioningBy(copy -> copy == seed || cluster.ownerOf(copy) == Ownership.OURS));
            groups.add(new ClusterCopies(cluster, byOwner.getOrDefault(true, List.of())));
            left = byOwner.getOrDefault(false, List.of());
        }
        return groups;
    }

    private static boolean isLabelled(StoredCopy copy) {
        return copy.originIfTold().cluster().label().isPresent();
    }

    /** The copies that each node took in each series, oldest first. */
    static Collection<List<StoredCopy>> runs(List<StoredCopy> oldestFirst) {
        return oldestFirst.stream()
                .collect(groupingBy(copy -> copy.name().seriesAndNode(), TreeMap::new, Collectors.toList()))
                .values();
    }

    /** The last of each node's copies in each series. */
    public static List<StoredCopy> lasts(List<StoredCopy> oldestFirst) {
        return runs(oldestFirst).stream().map(List::getLast).toList();
    }

    /** The first and the last of each node's copies in each series. */
    public static List<StoredCopy> ends(List<StoredCopy> oldestFirst) {
        return runs(oldestFirst).stream()
                .flatMap(run -> Stream.of(run.getFirst(), run.getLast()))
                .distinct()
                .sorted(StoredCopy.OLDEST_FIRST)
                .toList();
    }

    /** The {@link #ends}, and those that the store's notes do not vouch for. Clusters that share a folder may share their nodes' names. */
    public static List<StoredCopy> worthAsking(Store store, List<StoredCopy> oldestFirst) {
        List<ClusterNotes.Note> notes =
                store.clusterNotes().map(ClusterNotes::all).orElse(List.of());
        Instant aloneSince =
                notes.stream().map(ClusterNotes.Note::subject).distinct().count() == 1
                        ? notes.stream()
                                .flatMap(note -> note.since().stream())
                                .max(naturalOrder())
                                .orElse(Instant.MAX)
                        : Instant.MAX;
        Set<StoredCopy> ends = Set.copyOf(ends(oldestFirst));
        return oldestFirst.stream()
                .filter(copy -> ends.contains(copy) || copy.created().isBefore(aloneSince))
                .toList();
    }

    /**
     * Sorts all of a store's copies, but asks only about those that are {@link #worthAsking}, unless they show a second cluster.
     * Those that cannot be placed make up a cluster that is not known.
     *
     * @throws Failure if the store will not say
     */
    public static List<ClusterCopies> allIn(Store store, List<StoredCopy> oldestFirst, Examiner examiner) {
        Collection<List<StoredCopy>> runs = runs(oldestFirst);
        for (List<StoredCopy> run : runs) {
            // The very last may be a file that is still being written.
            Stream.of(run.reversed(), run)
                    .flatMap(fromAnEnd -> fromAnEnd.stream()
                            .filter(copy -> isLabelled(copy) || copy.hidesItsOrigin())
                            .limit(1))
                    .filter(not(ClusterCopies::isLabelled))
                    .forEach(examiner::read);
        }
        List<StoredCopy> sample = worthAsking(store, oldestFirst);
        List<StoredCopy> asked = withClonesApart(sample).size() > 1 ? oldestFirst : sample;
        var _ = Task.map(asked, store.parallelism(), StoredCopy::origin);

        var owners = new HashMap<StoredCopy, Lineage>();
        withClonesApart(asked).forEach(group -> group.newestFirst.forEach(copy -> owners.put(copy, group.cluster)));
        Lineage unknown = Lineage.called("");
        for (List<StoredCopy> run : runs) {
            Lineage last = run.reversed().stream()
                    .map(owners::get)
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(unknown);
            run.forEach(copy -> owners.putIfAbsent(copy, last));
        }
        var groups = new LinkedHashMap<Lineage, List<StoredCopy>>();
        oldestFirst
                .reversed()
                .forEach(copy -> groups.computeIfAbsent(owners.get(copy), _ -> new ArrayList<>())
                        .add(copy));
        return groups.entrySet().stream()
                .map(group -> new ClusterCopies(group.getKey(), group.getValue()))
                .toList();
    }
}
