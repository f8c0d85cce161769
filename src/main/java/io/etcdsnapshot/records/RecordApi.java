package io.etcdsnapshot.records;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.kube.ClusterNode;
import io.etcdsnapshot.kube.KubeApi;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.text.Json;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads and writes the records and the ConfigMap. A write that comes too late throws {@link KubeApi.Conflict}. */
public final class RecordApi {
    private static final String RECORDS = "/apis/k3s.cattle.io/v1/etcdsnapshotfiles";

    private final Cluster cluster;
    private final KubeApi api;
    private final RecordJson json;
    private final Events events;
    private final Clock clock;

    public RecordApi(Cluster cluster, String node, Clock clock, Reporter reporter) {
        this.cluster = cluster;
        this.api = cluster.api();
        this.json = new RecordJson(cluster.names());
        this.events = new Events(cluster, node, clock, reporter);
        this.clock = clock;
    }

    public List<StoredRecord> records() {
        var pool = new MetadataPool();
        return api.list(RECORDS, KubeApi.JSON, item -> json.read(item, pool))
                .orElseThrow(() -> Failure.of(
                        "the API server at " + api.server()
                                + " has no ETCDSnapshotFile CRD, which k3s and RKE2 install",
                        "pass --no-records if this cluster has none"));
    }

    public ConfigMapEntries entries() {
        return ConfigMapEntries.in(configMap());
    }

    Optional<JsonNode> configMap() {
        return cluster.configMap(cluster.names().snapshotsConfigMap());
    }

    List<ClusterNode> nodes() {
        return cluster.nodes();
    }

    void take(Step step) {
        String path = RECORDS + "/" + step.name();
        switch (step) {
            case Step.Create(var wanted) -> {
                JsonNode created = api.create(RECORDS, json.object(wanted, wanted.name()));
                events.recorded(wanted, created.path("metadata").path("uid").asText());
            }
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
        Optional<JsonNode> object = api.get(path);
        if (object.isEmpty()) {
            return;
        }
        StoredRecord current = json.read(object.get());
        if (current.uid().equals(record.uid()) && current.awaitsController()) {
            ObjectNode patch = patchOf(object.get());
            patch.withObjectProperty("metadata")
                    .set("finalizers", Json.array(current.released().finalizers()));
            if (api.patch(path, patch).isPresent()) {
                events.deleted(record);
            }
        }
    }

    /** @param changes an empty value is a removal */
    void write(Optional<JsonNode> configMap, Map<String, Optional<String>> changes) {
        String name = cluster.names().snapshotsConfigMap();
        ObjectNode body = configMap.map(RecordApi::patchOf).orElseGet(Json::object);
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

    void retentionFailed(ClusterNode self, StoreId store, Failure failure) {
        events.retentionFailed(self, store, failure);
    }

    void suspect(ClusterNode self, RecentChanges.Suspect suspect) {
        events.suspect(self, suspect);
    }

    /** Notes on the Node that these stores were reconciled just now. */
    void stamp(ClusterNode self, List<StoreId> stores) {
        if (stores.isEmpty()) {
            return;
        }
        ObjectNode patch = Json.object();
        ObjectNode annotations = patch.putObject("metadata").putObject("annotations");
        String now = clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
        stores.forEach(store -> annotations.put(cluster.names().reconciledAnnotation(store), now));
        var _ = api.patch(Cluster.NODES + "/" + self.name(), patch);
    }
}
