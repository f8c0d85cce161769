package io.etcdsnapshot.records;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.kube.ClusterNode;
import io.etcdsnapshot.kube.KubeApi;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.text.Json;
import java.time.Clock;
import java.time.temporal.ChronoUnit;

/** Kubernetes Events, with a server's reasons and texts. They are a courtesy, so losing one fails nothing. */
final class Events {
    private final Cluster cluster;
    private final String node;
    private final Clock clock;
    private final Reporter reporter;
    private volatile boolean refused;

    Events(Cluster cluster, String node, Clock clock, Reporter reporter) {
        this.cluster = cluster;
        this.node = node;
        this.clock = clock;
        this.reporter = reporter;
    }

    void recorded(SnapshotRecord record, String uid) {
        String where = record.file() + (record.error().isEmpty() ? " saved on " : " on ") + record.node();
        record.error()
                .ifPresentOrElse(
                        message -> emit(
                                about(record.name(), uid),
                                "Warning",
                                "ETCDSnapshotFailed",
                                "Failed to save snapshot " + where + ": " + message),
                        () -> emit(about(record.name(), uid), "Normal", "ETCDSnapshotCreated", "Snapshot " + where));
    }

    void deleted(StoredRecord record) {
        emit(
                about(record.name(), record.uid()),
                "Normal",
                "ETCDSnapshotDeleted",
                "Snapshot " + record.content().file() + " deleted");
    }

    void retentionFailed(ClusterNode self, StoreId store, Failure failure) {
        boolean local = store.equals(StoreId.LOCAL);
        emit(
                reference("v1", "Node", self.name(), self.uid()),
                "Warning",
                "ETCDSnapshotRetentionFailed" + (local ? "Local" : "S3"),
                "Failed to apply " + (local ? "local" : "S3") + " snapshot retention policy: " + failure.sentence());
    }

    /** This reason is ours alone. It is about the Node, since the trouble outlasts the snapshot's record. */
    void suspect(ClusterNode self, RecentChanges.Suspect suspect) {
        emit(
                reference("v1", "Node", self.name(), self.uid()),
                "Warning",
                "ETCDSnapshotSuspect",
                "Snapshot " + suspect.name() + " is suspect, because " + Suspicion.clause(suspect.suspicions()));
    }

    private static ObjectNode about(String record, String uid) {
        return reference(RecordJson.API_VERSION, RecordJson.KIND, record, uid);
    }

    private static ObjectNode reference(String apiVersion, String kind, String name, String uid) {
        return Json.object()
                .put("apiVersion", apiVersion)
                .put("kind", kind)
                .put("name", name)
                .put("uid", uid);
    }

    private void emit(ObjectNode subject, String type, String reason, String message) {
        if (refused) {
            return;
        }
        String now = clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
        ObjectNode event = Json.object()
                .put("apiVersion", "v1")
                .put("kind", "Event")
                .put("type", type)
                .put("reason", reason)
                .put("message", message)
                .put("firstTimestamp", now)
                .put("lastTimestamp", now)
                .put("count", 1);
        event.putObject("metadata")
                .put(
                        "name",
                        "etcd-snapshot."
                                + Digests.shortSha256(subject.path("uid").asText() + reason + clock.instant(), 24));
        event.putObject("source")
                .put("component", cluster.names().program() + "-supervisor")
                .put("host", node);
        event.set("involvedObject", subject);
        try {
            cluster.api().create("/api/v1/namespaces/default/events", event);
        } catch (Failure | KubeApi.Conflict | KubeApi.Rejected e) {
            refused = true;
            reporter.debug("Giving up on Events, at " + reason + ": " + e.getMessage());
        }
    }
}
