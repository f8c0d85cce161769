package io.etcdsnapshot.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.retention.Ownership;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;

/**
 * Whose the copies of some stores are.
 *
 * @param origins of each copy
 */
public record Clusters(Map<Copy, Origin> origins) {
    /** It asks about each copy. One whose store will not say is taken to bear no id; reading it will show the same trouble. */
    public static Clusters of(List<Copy> copies, Stores stores, Reporter reporter) {
        var origins = new HashMap<Copy, Origin>();
        copies.stream().collect(groupingBy(stores::holding)).forEach((store, held) -> {
            List<Origin> found = Task.map(
                    held,
                    store.parallelism(),
                    copy -> reporter.attempt("the origin of " + copy.location(), () -> store.takenBy(copy))
                            .orElse(Origin.UNKNOWN));
            IntStream.range(0, held.size()).forEach(i -> origins.put(held.get(i), found.get(i)));
        });
        return new Clusters(origins);
    }

    public Clusters and(Map<Copy, Origin> more) {
        var all = new HashMap<>(origins);
        all.putAll(more);
        return new Clusters(all);
    }

    /** The newest copy of each cluster, by its id. */
    public SortedMap<String, Copy> newest() {
        var newest = new TreeMap<String, Copy>();
        origins.forEach(
                (copy, origin) -> newest.merge(origin.clusterId(), copy, BinaryOperator.maxBy(Copy.OLDEST_FIRST)));
        newest.remove("");
        return newest;
    }

    public List<Copy> of(String id) {
        return origins.keySet().stream()
                .filter(copy -> Ownership.isOurs(id, requireNonNull(origins.get(copy))))
                .toList();
    }

    /** The id that starts with what the operator gave. If no copy bears one, a copy without a summary still may. */
    public String named(String start) {
        List<String> ids =
                newest().keySet().stream().filter(id -> id.startsWith(start)).toList();
        if (ids.size() > 1 && !ids.contains(start)) {
            throw undecided("--cluster " + start + " could mean more than one cluster");
        }
        return ids.size() == 1 ? ids.getFirst() : start;
    }

    public Failure undecided(String problem) {
        String choices = newest().entrySet().stream()
                .map(entry -> entry.getKey() + " (newest: " + entry.getValue().name() + ")")
                .collect(joining(", "));
        return Failure.usage(problem + ": " + choices, "choose one with --cluster ID");
    }
}
