package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;

/** Anything that runs Pods. It does not start without its Secrets, since some programs then make up new ones. */
class WorkloadRule implements Rule {
    /** Each stands for a Secret wherever it is in a Pod's spec. */
    private static final List<String> SECRET_REFERENCES =
            List.of("secret", "secretRef", "secretKeyRef", "nodePublishSecretRef");

    private final String podSpec;

    WorkloadRule() {
        this("/spec/template/spec");
    }

    WorkloadRule(String podSpec) {
        this.podSpec = podSpec;
    }

    @Override
    public List<Subject> needs(Candidate candidate) {
        JsonNode spec = candidate.object().at(podSpec);
        return Stream.concat(
                        SECRET_REFERENCES.stream().flatMap(field -> spec.findValues(field).stream()),
                        spec.path("imagePullSecrets").valueStream())
                .map(reference -> reference
                        .path("name")
                        .asText(reference.path("secretName").asText()))
                .map(name -> candidate.subject().beside("Secret", name))
                .toList();
    }

    @Override
    public List<Subject> brings(Candidate candidate) {
        Subject subject = candidate.subject();
        JsonNode spec = candidate.object().at(podSpec);
        return Stream.concat(
                        spec.findValuesAsText("claimName").stream()
                                .map(name -> subject.beside("PersistentVolumeClaim", name)),
                        Stream.of(
                                subject.beside(
                                        "PriorityClass",
                                        spec.path("priorityClassName").asText()),
                                subject.beside(
                                        "RuntimeClass",
                                        spec.path("runtimeClassName").asText())))
                .toList();
    }

    @Override
    public List<String> awaits() {
        return List.of("Secret");
    }

    @Override
    public boolean mayServeWebhooks() {
        return true;
    }
}
