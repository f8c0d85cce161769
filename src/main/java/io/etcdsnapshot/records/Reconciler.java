package io.etcdsnapshot.records;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Log;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.etcd.Member;
import io.etcdsnapshot.kube.ClusterNode;
import io.etcdsnapshot.kube.KubeApi;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.text.Json;
import java.time.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes the cluster's records, and the ConfigMap, match what is on disk and in S3. */
public final class Reconciler {
    private static final int ATTEMPTS = 9;

    /**
     * What this node can see.
     *
     * @param bucketPrefix known even when the bucket is out of reach, and so is not among the stores
     */
    public record Scope(List<Store> stores, Optional<String> bucketPrefix, Supplier<List<Member>> members) {}

    /**
     * What a reconcile changed.
     *
     * @param entries the ConfigMap keys that changed
     * @param failures stores that could not be listed, and records that the API server would not take
     */
    public record Result(List<Step> steps, Set<String> entries, List<Failure> failures) {}

    private final Cluster cluster;
    private final KubeApi api;
    private final Node node;
    private final Clock clock;
    private final RecordJson json;
    private final Events events;

    public Reconciler(Cluster cluster, Node node, Clock clock, Log log) {
        this.cluster = cluster;
        this.api = cluster.api();
        this.node = node;
        this.clock = clock;
        this.json = new RecordJson(cluster.names());
        this.events = new Events(cluster, node.name(), clock, log);
    }

    /** What {@link #run} would do. */
    public Result rehearse(Scope scope) {
        var surveyor = new Observer(node, scope, RecentChanges.NONE);
        ConfigMapEntries entries = cluster.entries();
        Observation survey = surveyor.survey(cluster.records(), entries, cluster.nodes(), clock.instant());
        List<Step> plan = survey.plan();
        ConfigMapEntries next = entries.following(
                Step.applied(plan, survey.records(), survey.now()), survey.obsoleteKeys(plan, entries));
        return new Result(plan, changes(entries, next).keySet(), surveyor.unlisted());
    }

    public Result run(Scope scope, RecentChanges news) {
        var done = new ConcurrentLinkedQueue<Step>();
        var obsolete = new HashSet<String>();
        for (int attempt = 1; ; attempt++) {
            try {
                return runOnce(scope, news, done, obsolete);
            } catch (KubeApi.Conflict e) {
                if (attempt == ATTEMPTS) {
                    throw Failure.of(
                            "other writers kept changing the snapshot records", "run `etcd-snapshot reconcile` later");
                }
                // A random pause keeps nodes that run from the same cron line out of step.
                Interrupted.sleep(Duration.ofMillis(ThreadLocalRandom.current().nextLong(10, 50L * attempt)));
            } catch (KubeApi.Rejected e) {
                throw e.failure;
            }
        }
    }

    private Result runOnce(Scope scope, RecentChanges news, Queue<Step> done, Set<String> obsolete) {
        // The ConfigMap is read before the records, so an entry without a record is no newcomer's.
        Optional<JsonNode> configMap = cluster.configMap(cluster.names().snapshotsConfigMap());
        ConfigMapEntries entries = Cluster.entriesOf(configMap);
        List<StoredRecord> records = cluster.records();
        List<ClusterNode> nodes = cluster.nodes();
        var surveyor = new Observer(node, scope, news);
        Observation survey = surveyor.survey(records, entries, nodes, clock.instant());
        List<Step> plan = survey.plan();
        obsolete.addAll(survey.obsoleteKeys(plan, entries));

        List<Failure> rejections = follow(plan, done);
        ConfigMapEntries next = entries.following(
                Step.applied(plan.stream().filter(Set.copyOf(done)::contains).toList(), records, survey.now()),
                obsolete);
        Map<String, Optional<String>> changes = changes(entries, next);
        if (!changes.isEmpty()) {
            write(configMap, changes);
        }
        nodes.stream()
                .filter(candidate -> candidate.name().equals(node.name()))
                .findFirst()
                .ifPresent(self -> {
                    news.retentionFailures()
                            .forEach((storage, failure) -> events.retentionFailed(self, storage, failure));
                    if (surveyor.unlisted().isEmpty()) {
                        stamp(self, scope, !done.isEmpty());
                    }
                });
        return new Result(
                List.copyOf(done),
                changes.keySet(),
                Stream.concat(surveyor.unlisted().stream(), rejections.stream().limit(1))
                        .toList());
    }

    /** Steps of one kind run side by side, and the kinds in the plan's order. */
    private List<Failure> follow(List<Step> plan, Queue<Step> done) {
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
            var _ = Task.map(safe, Store.WIDTH, step -> {
                try {
                    take(step);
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

    private void take(Step step) {
        String path = Cluster.RECORDS + "/" + step.name();
        switch (step) {
            case Step.Create(var wanted) ->
                events.recorded(
                        wanted,
                        api.create(Cluster.RECORDS, json.object(wanted, wanted.name()))
                                .path("metadata")
                                .path("uid")
                                .asText());
            case Step.Correct(var record, var wanted) -> {
                if (api.patch(path, json.correction(record, wanted)).isEmpty()) {
                    throw new KubeApi.Conflict();
                }
            }
            case Step.Release(var record) -> release(record, path);
            case Step.Remove(var record, var reason) -> {
                Optional<JsonNode> reply = api.delete(path, record.uid());
                if (reply.isEmpty()) {
                    return;
                } else if (!json.read(reply.get()).awaitsController()) {
                    events.deleted(record);
                } else if (reason == Step.Reason.NODE_LEFT) {
                    release(record, path); // The controller that would do it may have run on that very node.
                }
            }
        }
    }

    private void release(StoredRecord record, String path) {
        api.get(path).ifPresent(object -> {
            StoredRecord current = json.read(object);
            if (current.uid().equals(record.uid()) && current.awaitsController()) {
                ObjectNode patch = patchOf(object);
                patch.withObjectProperty("metadata")
                        .set("finalizers", Json.array(current.released().finalizers()));
                api.patch(path, patch).ifPresent(_ -> events.deleted(record));
            }
        });
    }

    /** The keys whose value differs; an empty value is a removal. */
    private static Map<String, Optional<String>> changes(ConfigMapEntries from, ConfigMapEntries to) {
        return Stream.concat(from.data().keySet().stream(), to.data().keySet().stream())
                .filter(key -> !Objects.equals(from.data().get(key), to.data().get(key)))
                .collect(toMap(
                        key -> key, key -> Optional.ofNullable(to.data().get(key)), (same, _) -> same, TreeMap::new));
    }

    private void write(Optional<JsonNode> configMap, Map<String, Optional<String>> changes) {
        String name = cluster.names().snapshotsConfigMap();
        ObjectNode body = configMap.map(Reconciler::patchOf).orElseGet(Json::object);
        ObjectNode data = body.putObject("data");
        changes.forEach((key, value) -> data.put(key, value.orElse(null)));
        if (configMap.isEmpty()) {
            body.put("apiVersion", "v1")
                    .put("kind", "ConfigMap")
                    .putObject("metadata")
                    .put("name", name);
            api.create(Cluster.CONFIG_MAPS, body);
        } else if (api.patch(Cluster.CONFIG_MAPS + "/" + name, body).isEmpty()) {
            throw new KubeApi.Conflict();
        }
    }

    /** The start of a patch that conflicts if the object has changed since it was read. */
    private static ObjectNode patchOf(JsonNode object) {
        ObjectNode patch = Json.object();
        patch.putObject("metadata")
                .put(
                        "resourceVersion",
                        object.path("metadata").path("resourceVersion").asText());
        return patch;
    }

    /** A controller only looks for these annotations' presence, so a run that changed nothing leaves them be. */
    private void stamp(ClusterNode self, Scope scope, boolean changed) {
        ObjectNode patch = Json.object();
        ObjectNode annotations = patch.putObject("metadata").putObject("annotations");
        for (Store store : scope.stores()) {
            if (changed || !self.reconciled().contains(store.storage())) {
                annotations.put(
                        cluster.names().reconciledAnnotation(store.storage()),
                        clock.instant().truncatedTo(ChronoUnit.SECONDS).toString());
            }
        }
        if (!annotations.isEmpty()) {
            var _ = api.patch(Cluster.NODES + "/" + self.name(), patch);
        }
    }
}
