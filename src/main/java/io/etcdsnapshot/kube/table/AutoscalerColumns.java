package io.etcdsnapshot.kube.table;

import static io.etcdsnapshot.kube.table.Cells.NONE;
import static io.etcdsnapshot.kube.table.Cells.UNKNOWN;
import static io.etcdsnapshot.kube.table.Cells.UNSET;
import static io.etcdsnapshot.kube.table.Cells.abridged;
import static io.etcdsnapshot.kube.table.Cells.firstOf;
import static io.etcdsnapshot.kube.table.Cells.textAt;
import static io.etcdsnapshot.kube.table.Column.AGE;
import static io.etcdsnapshot.kube.table.Column.NAME;
import static io.etcdsnapshot.kube.table.Column.number;
import static io.etcdsnapshot.kube.table.Column.text;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** A HorizontalPodAutoscaler's columns, which set each of its metrics against its target. */
final class AutoscalerColumns {
    static List<Column> all() {
        return List.of(
                NAME,
                text(
                        "Reference",
                        scaler -> textAt(scaler, "/spec/scaleTargetRef/kind") + "/"
                                + textAt(scaler, "/spec/scaleTargetRef/name")),
                text("Targets", AutoscalerColumns::targets),
                text("MinPods", "/spec/minReplicas", UNSET),
                number("MaxPods", "/spec/maxReplicas"),
                number("Replicas", "/status/currentReplicas"),
                AGE);
    }

    private static String targets(JsonNode scaler) {
        // Older releases stored autoscaling/v1, which has a field for this one metric alone.
        JsonNode cpu = scaler.at("/spec/targetCPUUtilizationPercentage");
        if (cpu.isNumber()) {
            return "cpu: " + percent(scaler.at("/status/currentCPUUtilizationPercentage"), UNKNOWN) + "/"
                    + percent(cpu, "");
        }
        JsonNode wanted = scaler.at("/spec/metrics");
        List<String> targets = IntStream.range(0, wanted.size())
                .mapToObj(i -> target(
                        wanted.path(i), scaler.at("/status/currentMetrics").path(i)))
                .toList();
        return firstOf(abridged(targets, 2, ", "), NONE);
    }

    private static String target(JsonNode wanted, JsonNode measured) {
        String type = textAt(wanted, "/type");
        String member = type.equals("ContainerResource") ? "containerResource" : type.toLowerCase(Locale.ROOT);
        JsonNode target = wanted.path(member).path("target");
        JsonNode current = measured.path(member).path("current");
        String form = target.has("averageValue") ? "averageValue" : "value";
        String values =
                current.path(form).asText(UNKNOWN) + "/" + target.path(form).asText();
        return switch (type) {
            case "Pods" -> values;
            case "Object", "External" -> values + (target.has("averageValue") ? " (avg)" : "");
            case "Resource", "ContainerResource" ->
                wanted.path(member).path("name").asText() + ": "
                        + (target.has("averageValue")
                                ? values
                                : percent(current.path("averageUtilization"), UNKNOWN) + "/"
                                        + percent(target.path("averageUtilization"), "<auto>"));
            default -> "<unknown type>";
        };
    }

    private static String percent(JsonNode number, String otherwise) {
        return number.isNumber() ? number.asText() + "%" : otherwise;
    }

    private AutoscalerColumns() {}
}
