package io.etcdsnapshot.recover;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.kube.object.Kinds;
import io.etcdsnapshot.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Ties an object to the owners of its old name. With an old uid, the garbage collector would delete it within seconds. */
record Owners(ObjectApi api, Kinds kinds) {
    /**
     * The references that hold today.
     *
     * @param lacking the owners that are not there, by name
     */
    record Found(List<JsonNode> references, List<String> lacking) {}

    Found of(Subject subject, JsonNode stored) {
        var found = new Found(new ArrayList<>(), new ArrayList<>());
        for (ObjectNode reference : referencesIn(subject, stored)) {
            subject.owner(reference, kinds)
                    .flatMap(owner -> api.find(owner.kind(), owner.key()))
                    .filter(live -> !live.path("metadata").has("deletionTimestamp"))
                    .ifPresentOrElse(
                            live -> found.references().add(reference.deepCopy().set("uid", live.at("/metadata/uid"))),
                            () -> found.lacking().add(nameIn(reference)));
        }
        return found;
    }

    /** The owners that it had then, and does not have now. */
    static List<String> lostBy(Subject subject, JsonNode stored, JsonNode live) {
        List<String> kept =
                referencesIn(subject, live).stream().map(Owners::nameIn).toList();
        return referencesIn(subject, stored).stream()
                .map(Owners::nameIn)
                .filter(not(kept::contains))
                .toList();
    }

    /** Whether a claim goes with its StatefulSet or its Pod is for today's policy to say, and that controller ties them itself. */
    private static List<ObjectNode> referencesIn(Subject subject, JsonNode object) {
        return Json.objectsAt(object, "/metadata/ownerReferences").stream()
                .filter(reference -> !subject.kind().is("PersistentVolumeClaim")
                        || !List.of("Pod", "StatefulSet")
                                .contains(reference.path("kind").asText()))
                .toList();
    }

    private static String nameIn(JsonNode reference) {
        return reference.path("kind").asText().toLowerCase(Locale.ROOT) + "/"
                + reference.path("name").asText();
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
