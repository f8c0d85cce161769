package io.etcdsnapshot.backup.prune;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.NodeIdentity;
import io.etcdsnapshot.catalog.OwnCluster;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.retention.Reason;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Series;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Store;
import java.time.Clock;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Applies a policy to what one store holds. It fetches what retention needs to know, and no more. */
public final class RetentionCheck {
    private final Stores stores;
    private final Store store;
    private final Policy policy;
    private final OwnCluster own;
    private final ZonedDateTime now;
    private final Map<Copy, Boolean> good = new ConcurrentHashMap<>();
    private final Set<String> knownNodes = new HashSet<>();

    public RetentionCheck(Stores stores, Store store, Policy policy, NodeIdentity self, OwnCluster own, Clock clock) {
        this.stores = stores;
        this.store = store;
        this.policy = policy;
        this.own = own;
        this.now = ZonedDateTime.now(clock);
        self.cluster().get().nodes().forEach(node -> knownNodes.add(node.name()));
        knownNodes.add(self.name());
    }

    /** @param coming copies of ours that are weighed as if they were in the store already, and whether each is good */
    public List<Decision> decide(List<Copy> listed, Map<Copy, Boolean> coming) {
        good.putAll(coming);
        List<Copy> all =
                Stream.concat(listed.stream(), coming.keySet().stream()).toList();
        List<Decision> hopeful = weigh(all, _ -> true);
        if (hopeful.stream().allMatch(Decision::keep)) {
            return hopeful;
        }
        Map<Copy, Reason> exempt = exempt(hopeful.stream()
                .map(Decision::copy)
                .filter(not(coming::containsKey))
                .toList());
        List<Copy> counted = all.stream().filter(not(exempt::containsKey)).toList();
        if (store.parallelism() > 1) {
            // Those that are likely to stay are the ones that retention will ask about, so ask side by side.
            List<Copy> likely = weigh(counted, _ -> true).stream()
                    .filter(Decision::keep)
                    .map(Decision::copy)
                    .toList();
            var _ = Task.map(likely, store.parallelism(), this::isGood);
        }
        var decisions = new ArrayList<>(keepingLinkTargets(weigh(counted, this::isGood), listed));
        exempt.forEach((copy, reason) -> decisions.add(new Decision(copy, reason)));
        decisions.sort(comparing(Decision::copy, Copy.OLDEST_FIRST));
        return decisions;
    }

    private List<Decision> weigh(List<Copy> copies, Predicate<Copy> isGood) {
        var series = new Series(policy.series(), knownNodes);
        Collection<List<Copy>> groups = switch (policy.scope()) {
            case NODE -> series.byNode(copies).values();
            case CLUSTER -> List.of(series.among(copies));
        };
        return groups.stream()
                .flatMap(group -> policy.retention().decide(group, isGood, now).stream())
                .toList();
    }

    /** The copies that stay and are not counted. It also learns the names of the nodes that took them. */
    private Map<Copy, Reason> exempt(List<Copy> candidates) {
        List<Origin> origins = Task.map(candidates, store.parallelism(), store::takenBy);
        origins.forEach(origin -> knownNodes.add(origin.node()));
        String ours = origins.stream().allMatch(origin -> origin.clusterId().isEmpty()) ? "" : own.id(origins);
        var exempt = new HashMap<Copy, Reason>();
        for (int i = 0; i < candidates.size(); i++) {
            Copy copy = candidates.get(i);
            if (store.linkTarget(copy).isPresent()) {
                exempt.put(copy, Reason.Exempt.LINK);
            } else if (!own.owns(ours, origins.get(i))) {
                exempt.put(copy, ours.isEmpty() ? Reason.Exempt.MAYBE_OTHER_CLUSTER : Reason.Exempt.OTHER_CLUSTER);
            } else if (origins.get(i).clusterId().isEmpty()
                    && !store.summary(copy).map(Summary::isLegible).orElse(true)) {
                exempt.put(copy, Reason.Exempt.SUMMARY_ILLEGIBLE);
            }
        }
        return exempt;
    }

    private List<Decision> keepingLinkTargets(List<Decision> decisions, List<Copy> listed) {
        Set<String> targets = listed.stream()
                .flatMap(copy -> store.linkTarget(copy).stream())
                .map(target -> String.valueOf(target.getFileName()))
                .collect(toSet());
        return decisions.stream()
                .map(decision -> !decision.keep()
                                && targets.contains(decision.copy().name().toString())
                        ? new Decision(decision.copy(), Reason.Exempt.LINKED_TO)
                        : decision)
                .toList();
    }

    private boolean isGood(Copy copy) {
        Boolean known = good.get(copy);
        if (known == null) {
            known = stores.verdict(copy).isGood();
            good.put(copy, known);
        }
        return known;
    }
}
