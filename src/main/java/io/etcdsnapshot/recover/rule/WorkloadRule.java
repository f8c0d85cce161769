package io.etcdsnapshot.recover.rule;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Anything that runs Pods. It does not start without its Secrets, since some programs then make up new ones. */
class WorkloadRule implements Rule {
    /** Each stands for a Secret wherever it is in a Pod's spec. */
    private static final List<String> SECRET_REFERENCES =
            List.of("secret", "secretRef", "secretKeyRef", "nodePublishSecretRef", "imagePullSecrets");

    private static final List<String> CONFIG_MAP_REFERENCES = List.of("configMap", "configMapRef", "configMapKeyRef");

    private final String podSpec;

    WorkloadRule() {
        this("/spec/template/spec");
    }

    WorkloadRule(String podSpec) {
        this.podSpec = podSpec;
    }

    final JsonNode podSpecOf(JsonNode workload) {
        return workload.at(podSpec);
    }

    @Override
    public List<Subject> needs(Candidate candidate) {
        return namesIn(podSpecOf(candidate.object()), SECRET_REFERENCES)
                .map(name -> candidate.subject().beside("Secret", name))
                .toList();
    }

    @Override
    public List<Subject> brings(Candidate candidate) {
        Subject subject = candidate.subject();
        JsonNode spec = podSpecOf(candidate.object());
        String account = spec.path("serviceAccountName").asText();
        return Stream.of(
                        spec.findValuesAsText("claimName").stream()
                                .map(name -> subject.beside("PersistentVolumeClaim", name)),
                        namesIn(spec, CONFIG_MAP_REFERENCES)
                                .filter(not("kube-root-ca.crt"::equals))
                                .map(name -> subject.beside("ConfigMap", name)),
                        Stream.of(account)
                                .filter(not("default"::equals))
                                .map(name -> subject.beside("ServiceAccount", name)),
                        Stream.of(
                                subject.beside(
                                        "PriorityClass",
                                        spec.path("priorityClassName").asText()),
                                subject.beside(
                                        "RuntimeClass",
                                        spec.path("runtimeClassName").asText())))
                .flatMap(Function.identity())
                .toList();
    }

    private static Stream<String> namesIn(JsonNode spec, List<String> references) {
        return references.stream()
                .flatMap(field -> spec.findValues(field).stream())
                .flatMap(found -> found.isArray() ? found.valueStream() : Stream.of(found))
                .map(reference -> reference
                        .path("name")
                        .asText(reference.path("secretName").asText()));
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
