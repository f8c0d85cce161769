package io.etcdsnapshot.kube.table;

import static io.etcdsnapshot.kube.table.Cells.NONE;
import static io.etcdsnapshot.kube.table.Cells.condition;
import static io.etcdsnapshot.kube.table.Cells.firstOf;
import static io.etcdsnapshot.kube.table.Cells.holds;
import static io.etcdsnapshot.kube.table.Cells.isDeleting;
import static io.etcdsnapshot.kube.table.Cells.items;
import static io.etcdsnapshot.kube.table.Cells.textAt;
import static io.etcdsnapshot.kube.table.Cells.texts;
import static io.etcdsnapshot.kube.table.Column.AGE;
import static io.etcdsnapshot.kube.table.Column.NAME;
import static io.etcdsnapshot.kube.table.Column.text;
import static io.etcdsnapshot.kube.table.Column.timed;
import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What a Pod's containers add up to in its row. */
record PodState(JsonNode pod) {
    static List<Column> columns() {
        return List.of(
                NAME,
                text("Ready", pod -> new PodState(pod).ready()),
                text("Status", pod -> new PodState(pod).status()),
                timed("Restarts", (pod, ages) -> new PodState(pod).restarts(ages)),
                AGE,
                text("IP", pod -> firstOf(textAt(pod, "/status/podIP"), textAt(pod, "/status/podIPs/0/ip"), NONE))
                        .whenWide(),
                text("Node", "/spec/nodeName", NONE).whenWide(),
                text("Nominated Node", "/status/nominatedNodeName", NONE).whenWide(),
                text("Readiness Gates", pod -> new PodState(pod).gates()).whenWide());
    }

    private String ready() {
        long sidecars = initStatuses()
                .takeWhile(this::isPassed)
                .filter(status -> !hasSucceeded(status) && status.path("ready").asBoolean())
                .count();
        long all = pod.at("/spec/containers").size() + sidecarNames().count();
        return (sidecars + mainStatuses().filter(PodState::isServing).count()) + "/" + all;
    }

    private String status() {
        String phase = textAt(pod, "/status/phase");
        if (isDeleting(pod) && textAt(pod, "/status/reason").equals("NodeLost")) {
            return "Unknown";
        } else if (isDeleting(pod) && !phase.equals("Succeeded") && !phase.equals("Failed")) {
            return "Terminating";
        }
        String gated = condition(pod, "PodScheduled")
                .map(scheduled -> textAt(scheduled, "/reason"))
                .filter("SchedulingGated"::equals)
                .orElse("");
        String reason = firstOf(
                firstOf(mainStatuses().map(PodState::reasonOf).toArray(String[]::new)),
                holdUp().map(this::initReasonOf).orElse(""),
                gated,
                textAt(pod, "/status/reason"),
                phase);
        return reason.equals("Completed") ? besideACompletedOne() : reason;
    }

    private String besideACompletedOne() {
        boolean serving = mainStatuses().anyMatch(PodState::isServing);
        if (serving && holds(pod, "Ready")) {
            return "Running";
        }
        return mainStatuses()
                .filter(status -> status.at("/state/terminated/exitCode").asLong() != 0)
                .map(PodState::reasonOf)
                .findFirst()
                .orElse(serving ? "NotReady" : "Completed");
    }

    private String restarts(Ages ages) {
        long reached = initStatuses().takeWhile(this::isPassed).count() + 1;
        Stream<JsonNode> inits = initStatuses().limit(reached);
        List<JsonNode> counted =
                (isInitialized() ? Stream.concat(inits.filter(this::isSidecar), mainStatuses()) : inits).toList();
        long restarts = counted.stream()
                .mapToLong(status -> status.path("restartCount").asLong())
                .sum();
        Optional<JsonNode> last = counted.stream()
                .map(status -> status.at("/lastState/terminated/finishedAt"))
                .filter(JsonNode::isTextual)
                .max(comparing(JsonNode::asText));
        return restarts == 0 || last.isEmpty()
                ? Long.toString(restarts)
                : restarts + " (" + ages.of(last.get()) + " ago)";
    }

    private String gates() {
        List<String> gates = texts(pod, "/spec/readinessGates", "/conditionType");
        return gates.isEmpty()
                ? NONE
                : gates.stream().filter(gate -> holds(pod, gate)).count() + "/" + gates.size();
    }

    private Stream<JsonNode> initStatuses() {
        return items(pod, "/status/initContainerStatuses");
    }

    /** None count while an init container holds them up. */
    private Stream<JsonNode> mainStatuses() {
        return isInitialized() ? items(pod, "/status/containerStatuses") : Stream.empty();
    }

    private boolean isInitialized() {
        return holdUp().isEmpty() || holds(pod, "Initialized");
    }

    /** The first init container that has not let the next one start. */
    private Optional<JsonNode> holdUp() {
        return initStatuses().filter(not(this::isPassed)).findFirst();
    }

    private boolean isPassed(JsonNode init) {
        return hasSucceeded(init) || (isSidecar(init) && init.path("started").asBoolean());
    }

    private boolean isSidecar(JsonNode init) {
        return sidecarNames().anyMatch(textAt(init, "/name")::equals);
    }

    private Stream<String> sidecarNames() {
        return items(pod, "/spec/initContainers")
                .filter(container -> textAt(container, "/restartPolicy").equals("Always"))
                .map(container -> textAt(container, "/name"));
    }

    private String initReasonOf(JsonNode init) {
        String reason = reasonOf(init);
        boolean tells = !reason.isEmpty() && !reason.equals("PodInitializing");
        return "Init:"
                + (tells
                        ? reason
                        : initStatuses().takeWhile(this::isPassed).count() + "/"
                                + pod.at("/spec/initContainers").size());
    }

    private static boolean hasSucceeded(JsonNode status) {
        JsonNode end = status.at("/state/terminated");
        return end.isObject() && end.path("exitCode").asLong() == 0;
    }

    private static boolean isServing(JsonNode status) {
        return status.path("ready").asBoolean() && status.at("/state/running").isObject();
    }

    /** Why it does not run. Empty if it does, or if nothing tells. */
    private static String reasonOf(JsonNode status) {
        JsonNode end = status.at("/state/terminated");
        if (!end.isObject()) {
            return textAt(status, "/state/waiting/reason");
        }
        long signal = end.path("signal").asLong();
        return firstOf(
                textAt(end, "/reason"),
                signal != 0
                        ? "Signal:" + signal
                        : "ExitCode:" + end.path("exitCode").asLong());
    }
}
