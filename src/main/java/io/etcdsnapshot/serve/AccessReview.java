package io.etcdsnapshot.serve;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.object.Protobuf;
import io.etcdsnapshot.text.Json;
import java.util.List;

/** Answers "may I?", which k9s asks before it shows anything. */
final class AccessReview {
    static final List<String> PATH = List.of("apis", "authorization.k8s.io", "v1", "selfsubjectaccessreviews");
    static final List<String> READING = List.of("get", "list", "watch");

    static JsonNode answer(byte[] review) {
        JsonNode json = Json.parse(review);
        // In protobuf: the envelope's object, its spec, the attributes of a resource or else of a path, and their verb.
        String verb = json.isObject()
                ? json.path("spec").findPath("verb").asText()
                : Protobuf.textAt(review, 2, 2, 1, 2) + Protobuf.textAt(review, 2, 2, 2, 2);
        ObjectNode answer =
                Json.object().put("kind", "SelfSubjectAccessReview").put("apiVersion", "authorization.k8s.io/v1");
        answer.putObject("status")
                .put("allowed", READING.contains(verb))
                .put("reason", "a snapshot can be read, and not changed");
        return answer;
    }

    private AccessReview() {}
}
