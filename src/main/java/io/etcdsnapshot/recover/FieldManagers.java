package io.etcdsnapshot.recover;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.recover.merge.FieldSet;
import io.etcdsnapshot.recover.rule.Candidate;
import io.etcdsnapshot.text.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The API server notes who has set which field, and refuses a server-side apply that would change another's. So what we
 * write is handed back to its earlier managers. Until then it bears our name, by which a later run knows it for unfinished.
 */
final class FieldManagers {
    /** Under whose name an object is created. If it had one plain manager, that name saves a second write. */
    static String toCreate(Candidate candidate) {
        List<JsonNode> earlier = entriesOf(candidate.object())
                .filter(not(FieldManagers::isOfStatus))
                .toList();
        boolean plain = earlier.size() == 1
                && earlier.getFirst().path("operation").asText().equals("Update")
                && earlier.getFirst().hasNonNull("manager");
        return plain
                        && Owners.of(candidate).isEmpty()
                        && candidate.wantedStatus().isEmpty()
                ? earlier.getFirst().path("manager").asText()
                : ObjectApi.MANAGER;
    }

    static boolean includeUs(JsonNode live) {
        return include(live, ObjectApi.MANAGER);
    }

    static boolean include(JsonNode live, String manager) {
        return entriesOf(live).anyMatch(entry -> isOf(entry, manager));
    }

    /** Empty if there is nothing to hand back. Whoever has written today's status keeps that. */
    static Optional<ObjectNode> patchFor(JsonNode live, JsonNode stored) {
        return patchOf(
                live,
                Stream.concat(
                                entriesOf(stored)
                                        .filter(not(FieldManagers::isOfStatus))
                                        .map(entry -> inTodaysManner(entry, live, stored)),
                                entriesOf(live).filter(FieldManagers::isOfStatus))
                        .filter(entry -> !isOf(entry, ObjectApi.MANAGER)));
    }

    /** As above, if we have changed only some fields. Each goes to those who owned it in the stored object, and the others stay. */
    static Optional<ObjectNode> patchForFields(JsonNode live, JsonNode stored) {
        var entries = new LinkedHashMap<List<String>, ObjectNode>();
        entriesOf(live)
                .filter(entry -> !isOf(entry, ObjectApi.MANAGER))
                .forEach(entry -> entries.put(identityOf(entry), entry.deepCopy()));
        entriesOf(live)
                .filter(entry -> isOf(entry, ObjectApi.MANAGER))
                .forEach(ours -> entriesOf(stored)
                        .filter(entry -> !isOfStatus(entry) && !isOf(entry, ObjectApi.MANAGER))
                        .map(entry -> inTodaysManner(entry, live, stored))
                        .forEach(earlier -> {
                            FieldSet share = FieldSet.of(earlier).intersection(FieldSet.of(ours));
                            if (!share.isEmpty()) {
                                ObjectNode entry = entries.computeIfAbsent(
                                        identityOf(earlier),
                                        _ -> earlier.<ObjectNode>deepCopy().without("fieldsV1"));
                                entry.set(
                                        "fieldsV1",
                                        FieldSet.of(entry).union(share).tree());
                            }
                        }));
        return patchOf(live, entries.values().stream().map(JsonNode.class::cast));
    }

    /** The server keeps one entry for each. */
    private static List<String> identityOf(JsonNode entry) {
        boolean applies = entry.path("operation").asText().equals("Apply");
        return Stream.of("manager", "operation", "subresource", applies ? "manager" : "apiVersion")
                .map(name -> entry.path(name).asText())
                .toList();
    }

    private static Optional<ObjectNode> patchOf(JsonNode live, Stream<JsonNode> wanted) {
        ObjectNode patch = Json.object();
        ArrayNode entries =
                patch.putObject("metadata").putArray("managedFields").addAll(wanted.toList());
        if (entries.isEmpty()) {
            // The server takes an empty list for "no change", and this for "none".
            entries.addObject();
        }
        return includeUs(live) ? Optional.of(patch) : Optional.empty();
    }

    /** A manager that has since taken to server-side apply, as Helm does from 4 on, would meet a conflict with its former self. */
    private static JsonNode inTodaysManner(JsonNode entry, JsonNode live, JsonNode stored) {
        String manager = entry.path("manager").asText();
        return !entry.has("subresource")
                        && appliersOf(live).contains(manager)
                        && !appliersOf(stored).contains(manager)
                ? entry.<ObjectNode>deepCopy().put("operation", "Apply")
                : entry;
    }

    /** Of those that have begun to apply the object since, and lose their fields to the earlier managers. */
    static List<String> notesOnOverwriting(JsonNode live, JsonNode stored) {
        return appliersOf(live).stream()
                .filter(manager -> !include(stored, manager))
                .map(manager -> "if " + manager + " is to go on applying it, that has to force conflicts once")
                .toList();
    }

    private static List<String> appliersOf(JsonNode object) {
        return entriesOf(object)
                .filter(entry -> entry.path("operation").asText().equals("Apply") && !entry.has("subresource"))
                .map(entry -> entry.path("manager").asText())
                .toList();
    }

    private static Stream<JsonNode> entriesOf(JsonNode object) {
        return object.at("/metadata/managedFields").valueStream();
    }

    private static boolean isOf(JsonNode entry, String manager) {
        return entry.path("manager").asText().equals(manager);
    }

    private static boolean isOfStatus(JsonNode entry) {
        return entry.path("subresource").asText().equals("status");
    }

    private FieldManagers() {}
}
