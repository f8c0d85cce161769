package io.etcdsnapshot.records;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.kube.ClusterNode;
import io.etcdsnapshot.kube.KubeApi;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Member;
import java.time.Clock;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes the cluster's records, and the ConfigMap, match the stores: it observes, plans and applies.
 *
 * @param isForeign true of the copies that are known to be another cluster's
 */
public record Reconciler(
        RecordApi api,
        String node,
        List<RecordedStore> stores,
        Predicate<Copy> isForeign,
        Supplier<List<Member>> members,
        Clock clock,
        Reporter reporter) {
    private static final int ATTEMPTS = 9;
    private static final int WRITES_AT_ONCE = 8;

    /**
     * What a reconcile changed.
     *
     * @param entries the ConfigMap keys that changed
     * @param failures stores that could not be listed, and records that the API server would not take
     */
    public record Result(List<Step> steps, Set<String> entries, List<Failure> failures) {}

    /** What {@link #run} would do. */
    public Result preview(RecentChanges changes) {
        Observer observer = observer(changes);
        ConfigMapEntries entries = api.entries();
        Observation seen = observer.observe(api.records(), entries, api.nodes(), clock.instant());
        List<Step> plan = seen.plan();
        ConfigMapEntries next =
                entries.following(Step.applied(plan, seen.records(), seen.now()), seen.obsoleteKeys(plan, entries));
        return new Result(plan, entries.changesTo(next).keySet(), observer.unlisted());
    }

    public Result run(RecentChanges changes) {
        var done = new ConcurrentLinkedQueue<Step>();
        var obsolete = new HashSet<String>();
        for (int attempt = 1; ; attempt++) {
            try {
                return runOnce(changes, done, obsolete);
            } catch (KubeApi.Conflict e) {
                if (attempt == ATTEMPTS) {
                    throw Failure.of(
                            "other writers kept changing the snapshot records",
                            "run `etcd-snapshot reconcile` later",
                            e);
                }
                // A random pause keeps nodes that run from the same cron line out of step.
                Interrupted.sleep(Duration.ofMillis(ThreadLocalRandom.current().nextLong(10, 50L * attempt)));
            } catch (KubeApi.Rejected e) {
                throw e.failure;
            }
        }
    }

    private Result runOnce(RecentChanges changes, Queue<Step> done, Set<String> obsolete) {
        // The ConfigMap is read before the records, so an entry without a record is no newcomer's.
        Optional<JsonNode> configMap = api.configMap();
        ConfigMapEntries entries = ConfigMapEntries.in(configMap);
        List<StoredRecord> records = api.records();
        List<ClusterNode> nodes = api.nodes();
        Observer observer = observer(changes);
        Observation seen = observer.observe(records, entries, nodes, clock.instant());

        List<Step> plan = seen.plan();
        obsolete.addAll(seen.obsoleteKeys(plan, entries));
        List<Failure> rejections = apply(plan, done);

        List<Step> taken = plan.stream().filter(Set.copyOf(done)::contains).toList();
        Map<String, Optional<String>> changedEntries =
                entries.changesTo(entries.following(Step.applied(taken, records, seen.now()), obsolete));
        if (!changedEntries.isEmpty()) {
            api.write(configMap, changedEntries);
        }
        for (ClusterNode self : nodes) {
            if (self.name().equals(node)) {
                changes.retentionFailures().entrySet().stream()
                        .filter(failed -> failed.getKey().isBuiltIn())
                        .forEach(failed -> api.retentionFailed(self, failed.getKey(), failed.getValue()));
                changes.suspect().ifPresent(suspect -> api.suspect(self, suspect));
                stamp(self, observer, !done.isEmpty());
            }
        }
        return new Result(
                List.copyOf(done),
                changedEntries.keySet(),
                Stream.concat(observer.unlisted().stream(), rejections.stream().limit(1))
                        .toList());
    }

    private Observer observer(RecentChanges changes) {
        var observer = new Observer(node, isForeign, members, reporter);
        stores.forEach(store -> observer.include(store, changes));
        return observer;
    }

    /** Steps of one kind run side by side, and the kinds in the plan's order. */
    private List<Failure> apply(List<Step> plan, Queue<Step> done) {
        var rejections = new ConcurrentLinkedQueue<Failure>();
        var overtaken = new AtomicBoolean();
        for (List<Step> steps : plan.stream()
                .collect(groupingBy(Step::getClass, LinkedHashMap::new, Collectors.toList()))
                .values()) {
            // A misnamed record stays if its successor may be the one that was rejected.
            boolean allWritten = rejections.isEmpty();
            List<Step> safe = steps.stream()
                    .filter(step -> allWritten
                            || !(step instanceof Step.Remove(var _, var reason) && reason == Step.Reason.MISNAMED))
                    .toList();
            var _ = Task.map(safe, WRITES_AT_ONCE, step -> {
                try {
                    api.take(step);
                    return done.add(step);
                } catch (KubeApi.Rejected e) {
                    return rejections.add(e.failure);
                } catch (KubeApi.Conflict e) {
                    return overtaken.getAndSet(true);
                }
            });
            if (overtaken.get()) {
                throw new KubeApi.Conflict();
            }
        }
        return List.copyOf(rejections);
    }

    /** A controller only looks for these annotations' presence, so a run that changed nothing leaves them be. */
    private void stamp(ClusterNode self, Observer observer, boolean changed) {
        if (observer.unlisted().isEmpty()) {
            api.stamp(
                    self,
                    observer.stores().stream()
                            .filter(store -> changed || !self.reconciled().contains(store))
                            .toList());
        }
    }
}
