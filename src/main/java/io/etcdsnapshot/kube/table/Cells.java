package io.etcdsnapshot.kube.table;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The notations that several kinds' columns share. */
final class Cells {
    static final String NONE = "<none>";
    static final String UNSET = "<unset>";
    static final String UNKNOWN = "<unknown>";

    /** The code spells them all out, so they are few. To parse each anew would be a fifth of a table's time. */
    private static final Map<String, JsonPointer> POINTERS = new ConcurrentHashMap<>();

    static JsonNode at(JsonNode object, String pointer) {
        return object.at(POINTERS.computeIfAbsent(pointer, JsonPointer::compile));
    }

    static Stream<JsonNode> items(JsonNode object, String pointer) {
        return at(object, pointer).valueStream();
    }

    static String textAt(JsonNode object, String pointer) {
        return at(object, pointer).asText("");
    }

    /** One member of each item of a list, or the items themselves if the member is empty. */
    static List<String> texts(JsonNode object, String list, String member) {
        return items(object, list).map(item -> textAt(item, member)).toList();
    }

    /** The first that is not empty. */
    static String firstOf(String... texts) {
        for (String text : texts) {
            if (!text.isEmpty()) {
                return text;
            }
        }
        return "";
    }

    static String abridged(List<String> all, int most, String separator) {
        return all.size() <= most
                ? String.join(separator, all)
                : String.join(separator, all.subList(0, most)) + " + " + (all.size() - most) + " more...";
    }

    /** As in {@code deployment.apps/web}. */
    static String reference(String kind, String group, String name) {
        return kind + (group.isEmpty() ? "" : "." + group) + "/" + name;
    }

    static String labels(JsonNode map) {
        return selector(Json.object().set("matchLabels", map));
    }

    /** A LabelSelector, as {@code --selector} would take it. */
    static String selector(JsonNode selector) {
        Stream<Map.Entry<String, String>> equalities = selector.path("matchLabels")
                .propertyStream()
                .map(label -> Map.entry(
                        label.getKey(), label.getKey() + "=" + label.getValue().asText()));
        Stream<Map.Entry<String, String>> expressions =
                items(selector, "/matchExpressions").map(term -> Map.entry(textAt(term, "/key"), expression(term)));
        return firstOf(
                Stream.concat(equalities, expressions)
                        .sorted(Map.Entry.comparingByKey())
                        .map(Map.Entry::getValue)
                        .collect(joining(",")),
                NONE);
    }

    private static String expression(JsonNode term) {
        String key = textAt(term, "/key");
        String values = texts(term, "/values", "").stream().sorted().collect(joining(",", "(", ")"));
        return switch (textAt(term, "/operator")) {
            case "In" -> key + " in " + values;
            case "NotIn" -> key + " notin " + values;
            case "DoesNotExist" -> "!" + key;
            default -> key;
        };
    }

    static Optional<JsonNode> condition(JsonNode object, String type) {
        return items(object, "/status/conditions")
                .filter(each -> textAt(each, "/type").equals(type))
                .findFirst();
    }

    static boolean holds(JsonNode object, String type) {
        return condition(object, type)
                .filter(found -> textAt(found, "/status").equals("True"))
                .isPresent();
    }

    static boolean isDeleting(JsonNode object) {
        return object.path("metadata").hasNonNull("deletionTimestamp");
    }

    private Cells() {}
}
