package io.etcdsnapshot.backup;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.retention.Ownership;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.retention.Reason;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Series;
import io.etcdsnapshot.store.Store;
import java.time.Clock;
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
final class RetentionCheck {
    private final Store store;
    private final Policy policy;
    private final NodeIdentity self;
    private final ZonedDateTime now;
    private final Map<Copy, Boolean> whole = new ConcurrentHashMap<>();
    private final Set<String> knownNodes = new HashSet<>();

    RetentionCheck(Store store, Policy policy, NodeIdentity self, Clock clock) {
        this.store = store;
        this.policy = policy;
        this.self = self;
        this.now = ZonedDateTime.now(clock);
        self.cluster().get().nodes().forEach(node -> knownNodes.add(node.name()));
        knownNodes.add(self.name());
    }

    /** @param coming good copies of ours that are weighed as if they were in the store already */
    List<Decision> decide(List<Copy> listed, List<Copy> coming) {
        coming.forEach(copy -> whole.put(copy, true));
        List<Copy> all = Stream.concat(listed.stream(), coming.stream()).toList();
        List<Decision> hopeful = weigh(all, _ -> true);
        if (hopeful.stream().allMatch(Decision::keep)) {
            return hopeful;
        }
        var decisions = new ArrayList<Decision>();
        List<Copy> ours = all;
        if (store.isShared()) {
            Origin us = self.origin(self.tokenHash().get());
            Set<Copy> foreign = foreign(
                    us,
                    hopeful.stream()
                            .map(Decision::copy)
                            .filter(not(whole::containsKey))
                            .toList());
            Reason reason = us.clusterId().isEmpty() ? Reason.Exempt.MAYBE_OTHER_CLUSTER : Reason.Exempt.OTHER_CLUSTER;
            foreign.forEach(copy -> decisions.add(new Decision(copy, reason)));
            ours = all.stream().filter(not(foreign::contains)).toList();
        }
        if (store.parallelism() > 1) {
            // Those that are likely to stay are the ones that retention will ask about, so ask side by side.
            List<Copy> likely = weigh(ours, _ -> true).stream()
                    .filter(Decision::keep)
                    .map(Decision::copy)
                    .toList();
            var _ = Task.map(likely, store.parallelism(), this::looksWhole);
        }
        decisions.addAll(weigh(ours, this::looksWhole));
        decisions.sort(comparing(Decision::copy, Copy.OLDEST_FIRST));
        return decisions;
    }

    private List<Decision> weigh(List<Copy> copies, Predicate<Copy> looksWhole) {
        var series = new Series(policy.series(), knownNodes);
        Collection<List<Copy>> groups = switch (policy.scope()) {
            case NODE -> series.byNode(copies).values();
            case CLUSTER -> List.of(series.among(copies));
        };
        return groups.stream()
                .flatMap(group -> policy.retention().decide(group, looksWhole, now).stream())
                .toList();
    }

    /** Also learns the names of the nodes that uploaded them. */
    private Set<Copy> foreign(Origin us, List<Copy> candidates) {
        List<Origin> origins = Task.map(
                candidates, store.parallelism(), copy -> store.origin(copy).orElse(Origin.UNKNOWN));
        origins.forEach(origin -> knownNodes.add(origin.node()));
        Predicate<Origin> ours = Ownership.ours(us, origins);
        return IntStream.range(0, candidates.size())
                .filter(i -> !ours.test(origins.get(i)))
                .mapToObj(candidates::get)
                .collect(toSet());
    }

    private boolean looksWhole(Copy copy) {
        Boolean known = whole.get(copy);
        if (known == null) {
            known = store.looksWhole(copy);
            whole.put(copy, known);
        }
        return known;
    }
}
