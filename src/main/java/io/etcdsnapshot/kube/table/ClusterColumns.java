package io.etcdsnapshot.kube.table;

import static io.etcdsnapshot.kube.table.Cells.NONE;
import static io.etcdsnapshot.kube.table.Cells.UNKNOWN;
import static io.etcdsnapshot.kube.table.Cells.condition;
import static io.etcdsnapshot.kube.table.Cells.firstOf;
import static io.etcdsnapshot.kube.table.Cells.holds;
import static io.etcdsnapshot.kube.table.Cells.items;
import static io.etcdsnapshot.kube.table.Cells.textAt;
import static io.etcdsnapshot.kube.table.Column.AGE;
import static io.etcdsnapshot.kube.table.Column.NAME;
import static io.etcdsnapshot.kube.table.Column.count;
import static io.etcdsnapshot.kube.table.Column.flag;
import static io.etcdsnapshot.kube.table.Column.number;
import static io.etcdsnapshot.kube.table.Column.text;
import static io.etcdsnapshot.kube.table.Column.timed;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The cluster's own parts, its settings, and what it reports. */
final class ClusterColumns {
    private static final String ROLE = "node-role.kubernetes.io/";

    /** Empty for any other kind. */
    static List<Column> of(String kind) {
        return switch (kind) {
            case "Node" -> node();
            case "Event" -> event();
            case "Namespace" -> List.of(NAME, text("Status", "/status/phase"), AGE);
            case "ConfigMap" -> List.of(NAME, count("Data", "/data", "/binaryData"), AGE);
            case "Secret" -> List.of(NAME, text("Type", "/type"), count("Data", "/data"), AGE);
            case "ResourceQuota" ->
                List.of(
                        NAME,
                        text("Request", quota -> usage(quota, false)),
                        text("Limit", quota -> usage(quota, true)),
                        AGE);
            case "Lease" -> List.of(NAME, text("Holder", "/spec/holderIdentity"), AGE);
            case "PriorityClass" ->
                List.of(
                        NAME,
                        number("Value", "/value"),
                        flag("Global-Default", "/globalDefault"),
                        AGE,
                        text("PreemptionPolicy", "/preemptionPolicy"));
            case "RuntimeClass" -> List.of(NAME, text("Handler", "/handler"), AGE);
            case "APIService" ->
                List.of(
                        NAME,
                        text("Service", ClusterColumns::backend),
                        text("Available", ClusterColumns::availability),
                        AGE);
            default -> List.of();
        };
    }

    private static List<Column> node() {
        return List.of(
                NAME,
                text("Status", ClusterColumns::readiness),
                text("Roles", ClusterColumns::roles),
                AGE,
                text("Version", "/status/nodeInfo/kubeletVersion"),
                text("Internal-IP", node -> address(node, "InternalIP")).whenWide(),
                text("External-IP", node -> address(node, "ExternalIP")).whenWide(),
                text("OS-Image", "/status/nodeInfo/osImage", UNKNOWN).whenWide(),
                text("Kernel-Version", "/status/nodeInfo/kernelVersion", UNKNOWN)
                        .whenWide(),
                text("Container-Runtime", "/status/nodeInfo/containerRuntimeVersion", UNKNOWN)
                        .whenWide());
    }

    private static String readiness(JsonNode node) {
        return condition(node, "Ready")
                        .map(_ -> holds(node, "Ready") ? "Ready" : "NotReady")
                        .orElse("Unknown")
                + (node.at("/spec/unschedulable").asBoolean() ? ",SchedulingDisabled" : "");
    }

    private static String roles(JsonNode node) {
        JsonNode labels = node.at("/metadata/labels");
        Stream<String> named = labels.propertyStream()
                .map(Map.Entry::getKey)
                .filter(label -> label.startsWith(ROLE))
                .map(label -> label.substring(ROLE.length()));
        return firstOf(
                Stream.concat(named, Stream.of(labels.path("kubernetes.io/role").asText()))
                        .filter(not(String::isEmpty))
                        .distinct()
                        .sorted()
                        .collect(joining(",")),
                NONE);
    }

    private static String address(JsonNode node, String type) {
        return items(node, "/status/addresses")
                .filter(address -> textAt(address, "/type").equals(type))
                .map(address -> textAt(address, "/address"))
                .findFirst()
                .orElse(NONE);
    }

    /** An Event has its times, its count and its source in an older form or a newer one. */
    private static List<Column> event() {
        return List.of(
                seen("Last Seen", "/series/lastObservedTime", "/lastTimestamp", "/firstTimestamp", "/eventTime"),
                text("Type", "/type"),
                text("Reason", "/reason"),
                text(
                        "Object",
                        event -> pair(
                                textAt(event, "/involvedObject/kind").toLowerCase(Locale.ROOT),
                                "/",
                                textAt(event, "/involvedObject/name"))),
                text("Subobject", "/involvedObject/fieldPath").whenWide(),
                text(
                                "Source",
                                event -> pair(
                                        firstOf(
                                                textAt(event, "/source/component"),
                                                textAt(event, "/reportingComponent")),
                                        ", ",
                                        firstOf(textAt(event, "/source/host"), textAt(event, "/reportingInstance"))))
                        .whenWide(),
                text("Message", event -> textAt(event, "/message").strip()),
                seen("First Seen", "/firstTimestamp", "/eventTime").whenWide(),
                text("Count", event -> firstOf(textAt(event, "/series/count"), textAt(event, "/count"), "1"))
                        .whenWide(),
                NAME.whenWide());
    }

    private static Column seen(String title, String... times) {
        return timed(
                title,
                (event, ages) -> Stream.of(times)
                        .map(event::at)
                        .filter(JsonNode::isTextual)
                        .map(ages::of)
                        .findFirst()
                        .orElse(UNKNOWN));
    }

    private static String pair(String first, String separator, String second) {
        return second.isEmpty() ? first : first + separator + second;
    }

    private static String usage(JsonNode quota, boolean ofLimits) {
        return new TreeMap<>(Json.strings(quota.at("/status/hard")))
                .entrySet().stream()
                        .filter(hard -> hard.getKey().startsWith("limits.") == ofLimits)
                        .map(hard -> hard.getKey() + ": "
                                + quota.at("/status/used").path(hard.getKey()).asText("0") + "/" + hard.getValue())
                        .collect(joining(", "));
    }

    private static String backend(JsonNode api) {
        JsonNode service = api.at("/spec/service");
        return service.isObject() ? textAt(service, "/namespace") + "/" + textAt(service, "/name") : "Local";
    }

    private static String availability(JsonNode api) {
        return condition(api, "Available")
                .map(found -> textAt(found, "/status")
                        + (holds(api, "Available") || textAt(found, "/reason").isEmpty()
                                ? ""
                                : " (" + textAt(found, "/reason") + ")"))
                .orElse("Unknown");
    }

    private ClusterColumns() {}
}
