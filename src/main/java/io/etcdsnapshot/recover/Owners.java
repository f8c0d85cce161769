package io.etcdsnapshot.recover;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.recover.rule.Scene;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Ties an object to the owners of its old name. With an old uid, the garbage collector would delete it within seconds. */
record Owners(List<JsonNode> references, List<String> lacking) {
    static final String PATH = "metadata.ownerReferences";

    /** The references that hold today, and the names of the owners that are not there. */
    static Owners today(Candidate candidate) {
        var found = new Owners(new ArrayList<>(), new ArrayList<>());
        Scene scene = candidate.scene();
        for (ObjectNode reference : referencesOf(candidate)) {
            scene.past()
                    .ownerOf(candidate.subject(), reference)
                    .flatMap(scene::live)
                    .filter(not(Bookkeeping::isDying))
                    .ifPresentOrElse(
                            live -> found.references().add(reference.deepCopy().set("uid", live.at("/metadata/uid"))),
                            () -> found.lacking().add(nameIn(reference)));
        }
        return found;
    }

    /** Those that it is to have. */
    static List<Subject> of(Candidate candidate) {
        return candidate.rule().takesOwners()
                ? candidate.scene().past().ownersOf(candidate.subject(), candidate.object())
                : List.of();
    }

    /** Whether it had an owner then that it does not have now. */
    static boolean areLackedBy(JsonNode live, Candidate candidate) {
        List<String> kept = live.at("/metadata/ownerReferences")
                .valueStream()
                .map(Owners::nameIn)
                .toList();
        return !referencesOf(candidate).stream().map(Owners::nameIn).allMatch(kept::contains);
    }

    private static List<ObjectNode> referencesOf(Candidate candidate) {
        return candidate.rule().takesOwners()
                ? Json.objectsAt(candidate.object(), "/metadata/ownerReferences")
                : List.of();
    }

    private static String nameIn(JsonNode reference) {
        return reference.path("kind").asText().toLowerCase(Locale.ROOT) + "/"
                + reference.path("name").asText();
    }

    /** A patch that adds to a live object those of the references that it does not have. Empty if it has them all. */
    Optional<ObjectNode> patchFor(JsonNode live) {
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
