package io.etcdsnapshot.backup;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.kube.ClusterNode;
import io.etcdsnapshot.retention.Ownership;
import io.etcdsnapshot.retention.Retention;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Series;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.Store;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Applies a policy to what one store holds. It fetches what retention needs to know, and no more. */
final class Verdicts {
    static final String MAYBE_FOREIGN = "marked by a cluster that may not be this one";

    private final Resources resources;
    private final Store store;
    private final Policy policy;
    private final Retention retention;
    private final Map<Copy, Boolean> whole = new ConcurrentHashMap<>();
    private final Set<String> knownNodes;

    Verdicts(Resources resources, Store store, Policy policy) {
        this.resources = resources;
        this.store = store;
        this.policy = policy;
        this.retention = policy.in(store.storage());
        this.knownNodes = new HashSet<>(
                resources.facts().nodes().stream().map(ClusterNode::name).toList());
        knownNodes.add(resources.node().name());
    }

    /** @param coming sound snapshots of ours that are weighed as if they were in the store already */
    List<Retention.Verdict> on(List<Copy> listed, List<Copy> coming) {
        coming.forEach(snapshot -> whole.put(snapshot, true));
        List<Copy> all = Stream.concat(listed.stream(), coming.stream()).toList();
        List<Retention.Verdict> hopeful = decide(all, _ -> true);
        if (hopeful.stream().allMatch(Retention.Verdict::keep)) {
            return hopeful;
        }
        var verdicts = new ArrayList<Retention.Verdict>();
        List<Copy> ours = all;
        if (store.storage() == Storage.S3) {
            Set<Copy> foreign = foreign(hopeful.stream()
                    .map(Retention.Verdict::snapshot)
                    .filter(snapshot -> !whole.containsKey(snapshot))
                    .toList());
            String reason = resources.facts().id().isEmpty() ? MAYBE_FOREIGN : "another cluster's";
            foreign.forEach(snapshot -> verdicts.add(new Retention.Verdict(snapshot, true, reason)));
            ours = all.stream().filter(snapshot -> !foreign.contains(snapshot)).toList();
            // Those that are likely to stay are the ones that retention will ask about, so ask side by side.
            var _ = Task.map(
                    decide(ours, _ -> true).stream()
                            .filter(Retention.Verdict::keep)
                            .map(Retention.Verdict::snapshot)
                            .toList(),
                    Store.WIDTH,
                    this::looksWhole);
        }
        verdicts.addAll(decide(ours, this::looksWhole));
        verdicts.sort(comparing(Retention.Verdict::snapshot, Copy.OLDEST_FIRST));
        return verdicts;
    }

    private List<Retention.Verdict> decide(List<Copy> snapshots, Predicate<Copy> looksWhole) {
        var series = new Series(policy.series(), knownNodes);
        Collection<List<Copy>> groups = store.storage() == Storage.S3 && policy.perNode()
                ? series.byNode(snapshots).values()
                : List.of(series.among(snapshots));
        ZonedDateTime now = ZonedDateTime.now(resources.clock());
        return groups.stream()
                .flatMap(group -> retention.decide(group, looksWhole, now).stream())
                .toList();
    }

    /** Also learns the names of the nodes that uploaded them. */
    private Set<Copy> foreign(List<Copy> candidates) {
        List<Origin> origins = Task.map(
                candidates, Store.WIDTH, snapshot -> store.origin(snapshot).orElse(Origin.UNKNOWN));
        origins.forEach(origin -> knownNodes.add(origin.node()));
        Predicate<Origin> ours = Ownership.ours(resources.origin(resources.tokenHash()), origins);
        return IntStream.range(0, candidates.size())
                .filter(i -> !ours.test(origins.get(i)))
                .mapToObj(candidates::get)
                .collect(toSet());
    }

    private boolean looksWhole(Copy snapshot) {
        Boolean known = whole.get(snapshot);
        if (known == null) {
            known = store.looksWhole(snapshot);
            whole.put(snapshot, known);
        }
        return known;
    }
}
