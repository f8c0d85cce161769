package io.etcdsnapshot.inspect.recover;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.Kinds;
import io.etcdsnapshot.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Ties a new object to the owners of its old name. With an old uid, the garbage collector would delete it within seconds. */
record Owners(ObjectApi api, Kinds kinds) {
    /**
     * The references that hold today.
     *
     * @param lacking the owners that are not there, by name
     */
    record Found(List<JsonNode> references, List<String> lacking) {}

    Found of(Subject subject, JsonNode stored) {
        var found = new Found(new ArrayList<>(), new ArrayList<>());
        for (ObjectNode reference : Json.objectsAt(stored, "/metadata/ownerReferences")) {
            Optional<Subject> owner = subject.owner(reference, kinds);
            owner.filter(known -> !(subject.kind().is("PersistentVolumeClaim")
                            && known.kind().is("Pod")))
                    .flatMap(known -> api.find(known.kind(), known.key()))
                    .filter(live -> !live.path("metadata").has("deletionTimestamp"))
                    .ifPresentOrElse(
                            live -> found.references().add(reference.deepCopy().set("uid", live.at("/metadata/uid"))),
                            () -> found.lacking()
                                    .add(owner.map(Subject::toString)
                                            .orElse(reference.path("name").asText())));
        }
        return found;
    }

    /** A patch that adds to a live object those of the references that it does not have. Empty if it has them all. */
    static Optional<ObjectNode> adding(List<JsonNode> references, JsonNode live) {
        List<JsonNode> own = live.at("/metadata/ownerReferences").valueStream().toList();
        List<JsonNode> more = references.stream()
                .filter(reference ->
                        own.stream().noneMatch(each -> each.path("uid").equals(reference.path("uid"))))
                .toList();
        ObjectNode patch = Json.object();
        patch.putObject("metadata").putArray("ownerReferences").addAll(own).addAll(more);
        return more.isEmpty() ? Optional.empty() : Optional.of(patch);
    }
}
