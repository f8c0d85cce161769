package io.etcdsnapshot.kube.object;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads who wrote a change out of an object's {@code managedFields}. An API server gives each field to whoever changed it last. */
public final class ManagedFields {
    /** Those that own a field which differs, within the form that counts. Nobody owns a field that was removed. */
    public static List<String> ownersOfChanges(
            Optional<StoredObject> before, StoredObject after, Function<StoredObject, JsonNode> form) {
        JsonNode old = before.map(form).orElse(MissingNode.getInstance());
        JsonNode now = form.apply(after);
        return namesOf(entriesOf(after).filter(entry -> ownsAChange(entry.path("fieldsV1"), old, now)));
    }

    /** Who made one single write. Where that only removed fields, it may have left its mark on their manager's entry. */
    public static List<String> writersOf(
            Optional<StoredObject> before,
            StoredObject after,
            Function<StoredObject, JsonNode> form,
            boolean statusCounts) {
        List<String> owners = ownersOfChanges(before, after, form);
        return owners.isEmpty() ? renewed(before, after, statusCounts) : owners;
    }

    /** The one whose entry a single write has renewed, if there is just one. */
    private static List<String> renewed(Optional<StoredObject> before, StoredObject after, boolean statusCounts) {
        Set<JsonNode> stamps = before.stream()
                .flatMap(ManagedFields::entriesOf)
                .map(ManagedFields::stampOf)
                .collect(toSet());
        List<String> renewed = namesOf(entriesOf(after)
                .filter(entry -> !stamps.contains(stampOf(entry)))
                .filter(entry ->
                        statusCounts || !entry.path("subresource").asText().equals("status")));
        return renewed.size() == 1 ? renewed : List.of();
    }

    private static Stream<JsonNode> entriesOf(StoredObject object) {
        return object.metadata().path("managedFields").valueStream();
    }

    private static List<String> namesOf(Stream<JsonNode> entries) {
        return entries.map(entry -> entry.path("manager").asText())
                .filter(not(String::isEmpty))
                .distinct()
                .toList();
    }

    /** Its fields are no part of that, since anyone's write can take some away. */
    private static JsonNode stampOf(JsonNode entry) {
        return Json.array(Stream.of("manager", "operation", "subresource", "time")
                .map(name -> entry.path(name).asText())
                .toList());
    }

    private static boolean ownsAChange(JsonNode owned, JsonNode old, JsonNode now) {
        if (now.isMissingNode() || old.equals(now)) {
            return false;
        } else if (owned.isEmpty()) {
            // To own a map as such may mean all that is in it, or only that it exists.
            return old.isMissingNode() || !now.isObject();
        }
        return owned.propertyStream()
                .anyMatch(part -> ownsAChange(part.getValue(), partOf(old, part.getKey()), partOf(now, part.getKey())));
    }

    /** A step is {@code f:NAME} for a member, {@code k:KEYS} or {@code v:VALUE} for an item, or a dot for the node itself. */
    private static JsonNode partOf(JsonNode node, String step) {
        if (step.startsWith("f:")) {
            return node.path(step.substring(2));
        } else if (!step.startsWith("k:") && !step.startsWith("v:")) {
            return node.isMissingNode() ? node : BooleanNode.TRUE;
        }
        JsonNode wanted = Json.parse(step.substring(2).getBytes(UTF_8));
        return step.startsWith("k:")
                ? Json.itemWith(node, wanted)
                : node.valueStream().filter(wanted::equals).findFirst().orElse(MissingNode.getInstance());
    }

    private ManagedFields() {}
}
