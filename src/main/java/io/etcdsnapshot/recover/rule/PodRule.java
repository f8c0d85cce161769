package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A Pod that no controller makes again. */
final class PodRule extends WorkloadRule {
    PodRule() {
        super("/spec");
    }

    @Override
    public Rank rank() {
        return Rank.PODS;
    }

    /** The server refuses a Pod whose account is missing. */
    @Override
    public List<Subject> needs(Candidate candidate) {
        String account = candidate.object().at("/spec/serviceAccountName").asText();
        return Stream.concat(
                        super.needs(candidate).stream(),
                        Stream.of(candidate.subject().beside("ServiceAccount", account)))
                .toList();
    }

    @Override
    public Optional<String> reasonToSkip(Subject subject, JsonNode stored, Past past) {
        if (Set.of("Succeeded", "Failed").contains(stored.at("/status/phase").asText())) {
            return Optional.of(OneOffTasks.FINISHED);
        }
        return stored.at("/metadata/annotations").has("kubernetes.io/config.mirror")
                ? Optional.of(Rules.MADE_AGAIN)
                : Optional.empty();
    }

    @Override
    public WhenControlled whenControlled() {
        return WhenControlled.LEAVE_TO_BUILT_IN;
    }

    @Override
    public Ruling onCreating(Candidate candidate) {
        JsonNode pod = candidate.object();
        if (pod.at("/metadata/labels").has("statefulset.kubernetes.io/pod-name")) {
            return Ruling.unlessNamed(
                    candidate, "a StatefulSet may adopt it, find it one too many, and delete its claims");
        }
        return Set.of("Never", "OnFailure")
                        .contains(pod.at("/spec/restartPolicy").asText())
                ? Ruling.unlessNamed(candidate, OneOffTasks.MAY_HAVE_FINISHED)
                : Ruling.write();
    }

    @Override
    public void clean(ObjectNode pod) {
        Json.remove(pod, "/spec", List.of("nodeName", "priority", "ephemeralContainers"));
        Predicate<JsonNode> isTokenVolume =
                volume -> volume.path("name").asText().startsWith("kube-api-access-");
        FreshCopy.removeItems(pod.path("spec"), "volumes", isTokenVolume);
        for (String containers : List.of("/spec/containers", "/spec/initContainers")) {
            Json.objectsAt(pod, containers)
                    .forEach(container -> FreshCopy.removeItems(container, "volumeMounts", isTokenVolume));
        }
    }

    /** Of a running Pod's spec, hardly anything but its images may change. */
    @Override
    public void keep(JsonNode live, ObjectNode pod) {
        FreshCopy.carryOver(live, pod, "/spec", "nodeName", "priority", "ephemeralContainers", "volumes");
        for (String containers : List.of("/spec/containers", "/spec/initContainers")) {
            IntStream.range(0, pod.at(containers).size())
                    .forEach(i -> FreshCopy.carryOver(live, pod, containers + "/" + i, "volumeMounts"));
        }
    }
}
