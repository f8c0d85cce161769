package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A CustomResourceDefinition. One from the days of v1beta1 may keep any field of its objects, which v1 allows only in its schema. */
final class DefinitionRule implements Rule {
    private static final String KEEPS_ALL = "x-kubernetes-preserve-unknown-fields";
    private static final Duration POLL = Duration.ofMillis(100);

    @Override
    public Rank rank() {
        return Rank.DEFINITIONS;
    }

    @Override
    public Ruling onCreating(Candidate candidate) {
        return isLegacy(candidate.object())
                ? Ruling.write(
                        "it is from the days of v1beta1, and is rewritten so that its objects still keep every field")
                : Ruling.write();
    }

    @Override
    public Ruling onOverwriting(Candidate candidate, JsonNode live) {
        return Ruling.unlessNamed(candidate, "its objects lose the fields that its old schema lacks");
    }

    private static boolean isLegacy(JsonNode definition) {
        return definition.at("/spec/preserveUnknownFields").asBoolean();
    }

    @Override
    public void clean(ObjectNode definition) {
        if (isLegacy(definition)) {
            Json.remove(definition, "/spec", List.of("preserveUnknownFields"));
            for (ObjectNode version : Json.objectsAt(definition, "/spec/versions")) {
                ObjectNode schema =
                        version.withObject("/schema/openAPIV3Schema").put("type", "object");
                keepUnknownFields(schema);
                // The server allows nothing but name and generateName to be said of it.
                Json.remove(schema, "/properties/metadata", List.of(KEEPS_ALL));
            }
        }
    }

    private static void keepUnknownFields(ObjectNode schema) {
        if (schema.path("type").asText().equals("object") && !schema.has("additionalProperties")) {
            schema.put(KEEPS_ALL, true);
        }
        Stream.concat(
                        schema.path("properties").valueStream(),
                        Stream.of(schema.path("items"), schema.path("additionalProperties")))
                .filter(JsonNode::isObject)
                .forEach(part -> keepUnknownFields((ObjectNode) part));
    }

    @Override
    public void adapt(Candidate candidate, ObjectNode definition) {
        // The server has demanded this of Kubernetes' own groups since v1.
        if (definition.at("/spec/group").asText().matches("(.*\\.)?(k8s|kubernetes)\\.io")) {
            definition
                    .withObject("/metadata/annotations")
                    .putIfAbsent("api-approved.kubernetes.io", TextNode.valueOf("unapproved, from before v1"));
        }
    }

    /** In those days a schema did not have to be structural either. One that is not gives way to one that allows anything. */
    @Override
    public Stream<ObjectNode> fallbacks(Candidate candidate, ObjectNode definition, ObjectApi.Answer.Refused refusal) {
        if (!isLegacy(candidate.object())
                || !refusal.invalid()
                || !refusal.message().contains("openAPIV3Schema")) {
            return Stream.empty();
        }
        ObjectNode open = definition.deepCopy();
        Json.objectsAt(open, "/spec/versions")
                .forEach(version -> version.putObject("schema")
                        .putObject("openAPIV3Schema")
                        .put("type", "object")
                        .put(KEEPS_ALL, true));
        return Stream.of(open);
    }

    @Override
    public void awaitReady(Candidate candidate) {
        ObjectApi api = candidate.scene().api();
        Duration patience = candidate.scene().options().patience();
        Kind defined = Kind.defined(candidate.object());
        List<String> versions = candidate
                .object()
                .at("/spec/versions")
                .valueStream()
                .filter(version -> version.path("served").asBoolean())
                .map(version -> defined.group() + "/" + version.path("name").asText())
                .toList();
        for (long start = System.nanoTime(); System.nanoTime() - start < patience.toNanos(); Interrupted.sleep(POLL)) {
            api.forget(defined.group());
            if (versions.stream()
                    .allMatch(version -> api.resource(defined, List.of(version)).isPresent())) {
                return;
            }
        }
        throw Failure.of(
                "it was created, but its kind was not served within " + Text.duration(patience),
                "see `kubectl describe crd " + candidate.subject().name() + "`, or raise --api-timeout");
    }
}
