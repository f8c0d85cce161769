package io.etcdsnapshot.kube.table;

import static io.etcdsnapshot.kube.table.Cells.NONE;
import static io.etcdsnapshot.kube.table.Cells.firstOf;
import static io.etcdsnapshot.kube.table.Cells.holds;
import static io.etcdsnapshot.kube.table.Cells.isDeleting;
import static io.etcdsnapshot.kube.table.Cells.items;
import static io.etcdsnapshot.kube.table.Cells.labels;
import static io.etcdsnapshot.kube.table.Cells.selector;
import static io.etcdsnapshot.kube.table.Cells.textAt;
import static io.etcdsnapshot.kube.table.Cells.texts;
import static io.etcdsnapshot.kube.table.Column.AGE;
import static io.etcdsnapshot.kube.table.Column.NAME;
import static io.etcdsnapshot.kube.table.Column.count;
import static io.etcdsnapshot.kube.table.Column.number;
import static io.etcdsnapshot.kube.table.Column.text;
import static io.etcdsnapshot.kube.table.Column.timed;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.kube.object.Kinds;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The kinds that run Pods, or rule over them. */
final class WorkloadColumns {
    private static final Column SELECTOR =
            text("Selector", object -> selector(object.at("/spec/selector"))).whenWide();
    private static final Column READY = text(
            "Ready",
            object -> object.at("/status/readyReplicas").asLong() + "/"
                    + object.at("/spec/replicas").asLong());

    /** Empty for any other kind. */
    static List<Column> of(String kind) {
        return switch (kind) {
            case "Pod" -> PodState.columns();
            case "PodTemplate" ->
                List.of(
                        NAME,
                        containers("/template"),
                        images("/template"),
                        text("Pod Labels", template -> labels(template.at("/template/metadata/labels"))));
            case "Deployment" ->
                withTemplate(
                        "/spec/template",
                        List.of(
                                NAME,
                                READY,
                                number("Up-to-date", "/status/updatedReplicas"),
                                number("Available", "/status/availableReplicas"),
                                AGE),
                        SELECTOR);
            case "StatefulSet" -> withTemplate("/spec/template", List.of(NAME, READY, AGE));
            case "ReplicaSet" -> replicas(SELECTOR);
            case "ReplicationController" ->
                replicas(text("Selector", object -> labels(object.at("/spec/selector")))
                        .whenWide());
            case "DaemonSet" -> daemonSet();
            case "Job" ->
                withTemplate(
                        "/spec/template",
                        List.of(
                                NAME,
                                text("Status", WorkloadColumns::jobStatus),
                                text("Completions", WorkloadColumns::completions),
                                timed("Duration", WorkloadColumns::duration),
                                AGE),
                        SELECTOR);
            case "CronJob" -> cronJob();
            case "ControllerRevision" ->
                List.of(NAME, text("Controller", WorkloadColumns::controller), number("Revision", "/revision"), AGE);
            case "HorizontalPodAutoscaler" -> AutoscalerColumns.all();
            case "PodDisruptionBudget" ->
                List.of(
                        NAME,
                        text("Min Available", "/spec/minAvailable", "N/A"),
                        text("Max Unavailable", "/spec/maxUnavailable", "N/A"),
                        number("Allowed Disruptions", "/status/disruptionsAllowed"),
                        AGE);
            default -> List.of();
        };
    }

    private static List<Column> replicas(Column selector) {
        return withTemplate(
                "/spec/template",
                List.of(
                        NAME,
                        number("Desired", "/spec/replicas"),
                        number("Current", "/status/replicas"),
                        number("Ready", "/status/readyReplicas"),
                        AGE),
                selector);
    }

    private static List<Column> daemonSet() {
        return withTemplate(
                "/spec/template",
                List.of(
                        NAME,
                        number("Desired", "/status/desiredNumberScheduled"),
                        number("Current", "/status/currentNumberScheduled"),
                        number("Ready", "/status/numberReady"),
                        number("Up-to-date", "/status/updatedNumberScheduled"),
                        number("Available", "/status/numberAvailable"),
                        text("Node Selector", set -> labels(set.at("/spec/template/spec/nodeSelector"))),
                        AGE),
                SELECTOR);
    }

    private static List<Column> cronJob() {
        return withTemplate(
                "/spec/jobTemplate/spec/template",
                List.of(
                        NAME,
                        text("Schedule", "/spec/schedule"),
                        text("Timezone", "/spec/timeZone", NONE),
                        text("Suspend", job -> job.at("/spec/suspend").asBoolean() ? "True" : "False"),
                        count("Active", "/status/active"),
                        timed(
                                "Last Schedule",
                                (job, ages) -> job.path("status").hasNonNull("lastScheduleTime")
                                        ? ages.of(job.at("/status/lastScheduleTime"))
                                        : NONE),
                        AGE),
                text("Selector", job -> selector(job.at("/spec/jobTemplate/spec/selector")))
                        .whenWide());
    }

    private static List<Column> withTemplate(String template, List<Column> first, Column... last) {
        return Stream.of(
                        first,
                        List.of(
                                containers(template).whenWide(),
                                images(template).whenWide()),
                        List.of(last))
                .flatMap(List::stream)
                .toList();
    }

    private static Column containers(String template) {
        return text("Containers", object -> String.join(",", texts(object, template + "/spec/containers", "/name")));
    }

    private static Column images(String template) {
        return text("Images", object -> String.join(",", texts(object, template + "/spec/containers", "/image")));
    }

    private static String jobStatus(JsonNode job) {
        return Stream.of("Complete", "Failed", "Terminating", "Suspended", "FailureTarget", "SuccessCriteriaMet")
                .filter(state -> state.equals("Terminating") ? isDeleting(job) : holds(job, state))
                .findFirst()
                .orElse("Running");
    }

    private static String completions(JsonNode job) {
        long parallelism = job.at("/spec/parallelism").asLong();
        return job.at("/status/succeeded").asLong() + "/"
                + firstOf(textAt(job, "/spec/completions"), parallelism > 1 ? "1 of " + parallelism : "1");
    }

    private static String duration(JsonNode job, Ages ages) {
        JsonNode start = job.at("/status/startTime");
        return start.isTextual()
                ? Ages.instantOf(job.at("/status/completionTime"))
                        .map(Ages::new)
                        .orElse(ages)
                        .of(start)
                : "";
    }

    private static String controller(JsonNode revision) {
        return items(revision, "/metadata/ownerReferences")
                .filter(owner -> owner.path("controller").asBoolean())
                .map(owner -> Cells.reference(
                        textAt(owner, "/kind").toLowerCase(Locale.ROOT),
                        Kinds.groupOf(textAt(owner, "/apiVersion")),
                        textAt(owner, "/name")))
                .findFirst()
                .orElse(NONE);
    }

    private WorkloadColumns() {}
}
