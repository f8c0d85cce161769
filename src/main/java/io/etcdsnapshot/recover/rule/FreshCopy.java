package io.etcdsnapshot.recover.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Takes out of a stored object what belonged to its former life, and would have it refused, collected or never bound. */
public final class FreshCopy {
    private static final List<String> METADATA = List.of(
            "uid",
            "resourceVersion",
            "generation",
            "creationTimestamp",
            "deletionTimestamp",
            "deletionGracePeriodSeconds",
            "managedFields",
            "ownerReferences");

    /** It has no owners, since theirs are new uids. A custom resource keeps its status, which may be the user's data. */
    public static ObjectNode of(Kind kind, JsonNode stored) {
        // What goes is most of an object, so it is not copied first.
        ObjectNode shell = Json.object().setAll((ObjectNode) stored);
        shell.putObject("metadata")
                .<ObjectNode>setAll((ObjectNode) stored.path("metadata"))
                .remove(METADATA);
        ObjectNode object = (kind.isBuiltIn() ? shell.<ObjectNode>without("status") : shell).deepCopy();
        removeItems(
                object.path("metadata"),
                "finalizers",
                name -> Set.of("orphan", "foregroundDeletion").contains(name.asText()));

        Rules.of(kind).clean(object);
        return object;
    }

    /** A new object counts its generations from 1, so an operator that had seen the seventh would ignore the next six. */
    public static JsonNode statusOf(JsonNode object) {
        JsonNode status = object.path("status").deepCopy();
        for (String place : List.of("", "/conditions")) {
            Json.objectsAt(status, place).stream()
                    .filter(part -> part.path("observedGeneration").isNumber())
                    .forEach(part -> part.set("observedGeneration", Json.number(0)));
        }
        return status;
    }

    /** The paths at which a live object is not as it would be if it were made from the stored one. */
    public static List<String> differences(Kind kind, JsonNode stored, JsonNode live) {
        return Bookkeeping.differences(comparable(kind, stored), comparable(kind, live));
    }

    /** Whether a live object has all that was wanted, whatever a webhook or a default has added. */
    public static boolean isPartOf(Kind kind, JsonNode wanted, JsonNode live) {
        return isPartOf(comparable(kind, wanted), comparable(kind, live));
    }

    private static boolean isPartOf(JsonNode part, JsonNode whole) {
        return switch (part.getNodeType()) {
            case OBJECT ->
                part.propertyStream().allMatch(field -> isPartOf(field.getValue(), whole.path(field.getKey())));
            case ARRAY ->
                part.valueStream().allMatch(item -> whole.valueStream().anyMatch(other -> isPartOf(item, other)));
            default -> part.equals(whole);
        };
    }

    /** What is left of an object once all that the cluster keeps up by itself is gone. */
    public static JsonNode comparable(Kind kind, JsonNode object) {
        ObjectNode plain = Bookkeeping.without(of(kind, object));
        Json.remove(plain, "/metadata", List.of("finalizers"));
        return plain.without("apiVersion");
    }

    /** All that a revert may change of an object: the above, and the manifest that {@code kubectl apply} goes by. */
    public static JsonNode revertible(Candidate candidate) {
        var form = (ObjectNode) comparable(candidate.subject().kind(), candidate.object());
        candidate
                .object()
                .at("/metadata/annotations")
                .path(Bookkeeping.LAST_APPLIED)
                .asOptional()
                .ifPresent(
                        manifest -> form.withObject("/metadata/annotations").set(Bookkeeping.LAST_APPLIED, manifest));
        return form;
    }

    /** Makes these members of an object as they are in the live one. */
    public static void carryOver(JsonNode live, ObjectNode object, String pointer, String... names) {
        for (ObjectNode part : Json.objectsAt(object, pointer)) {
            for (String name : names) {
                part.remove(name);
                Optional.ofNullable(live.at(pointer).get(name)).ifPresent(value -> part.set(name, value));
            }
        }
    }

    static void removeItems(JsonNode parent, String name, Predicate<JsonNode> unwanted) {
        if (parent instanceof ObjectNode object
                && object.get(name) instanceof ArrayNode items
                && items.removeIf(unwanted).isEmpty()) {
            object.remove(name);
        }
    }

    private FreshCopy() {}
}
