package io.etcdsnapshot.cli.output;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.kube.object.Kind;
import java.util.List;
import java.util.function.Function;

/** What a table shows of the commonest kinds, between an object's name and its age. */
final class Columns {
    record Column(String title, Function<JsonNode, String> cell) {}

    static List<Column> of(Kind kind) {
        return switch (kind.builtInName()) {
            case "Pod" -> List.of(text("STATUS", "/status/phase"), text("NODE", "/spec/nodeName"));
            case "Deployment", "StatefulSet", "ReplicaSet" ->
                List.of(new Column(
                        "READY",
                        set -> set.at("/status/readyReplicas").asLong() + "/"
                                + set.at("/spec/replicas").asLong()));
            case "CronJob" -> List.of(text("SCHEDULE", "/spec/schedule"), text("SUSPEND", "/spec/suspend"));
            case "Service" ->
                List.of(
                        text("TYPE", "/spec/type"),
                        text("CLUSTER-IP", "/spec/clusterIP"),
                        new Column("PORT(S)", Columns::ports));
            case "Secret" -> List.of(text("TYPE", "/type"), data());
            case "ConfigMap" -> List.of(data());
            case "Namespace" -> List.of(text("STATUS", "/status/phase"));
            case "Node" -> List.of(text("VERSION", "/status/nodeInfo/kubeletVersion"));
            case "PersistentVolumeClaim" ->
                List.of(
                        text("STATUS", "/status/phase"),
                        text("VOLUME", "/spec/volumeName"),
                        text("CAPACITY", "/status/capacity/storage"));
            case "PersistentVolume" ->
                List.of(
                        text("CAPACITY", "/spec/capacity/storage"),
                        text("RECLAIM POLICY", "/spec/persistentVolumeReclaimPolicy"),
                        text("STATUS", "/status/phase"),
                        text("CLAIM", "/spec/claimRef/name"));
            case "Event" -> List.of(text("REASON", "/reason"), text("OBJECT", "/involvedObject/name"));
            default -> List.of();
        };
    }

    private static Column text(String title, String pointer) {
        return new Column(title, object -> object.at(pointer).asText());
    }

    private static Column data() {
        return new Column(
                "DATA",
                object -> String.valueOf(
                        object.path("data").size() + object.path("binaryData").size()));
    }

    private static String ports(JsonNode service) {
        return service.at("/spec/ports")
                .valueStream()
                .map(port -> port.path("port").asText()
                        + (port.has("nodePort") ? ":" + port.path("nodePort").asText() : "") + "/"
                        + port.path("protocol").asText())
                .collect(joining(","));
    }

    private Columns() {}
}
