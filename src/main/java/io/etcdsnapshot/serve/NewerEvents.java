package io.etcdsnapshot.serve;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Map;
import java.util.Optional;

/** The group in which the same stored Events have other names for some fields. k9s asks for no other. */
final class NewerEvents {
    static final String GROUP = "events.k8s.io";

    private static final Map<String, String> OLDER_NAMES = Map.of(
            "regarding", "involvedObject",
            "note", "message",
            "reportingController", "reportingComponent",
            "deprecatedSource", "source",
            "deprecatedFirstTimestamp", "firstTimestamp",
            "deprecatedLastTimestamp", "lastTimestamp",
            "deprecatedCount", "count");

    static ObjectNode of(ObjectNode event) {
        OLDER_NAMES.forEach(
                (newer, older) -> Optional.ofNullable(event.remove(older)).ifPresent(value -> event.set(newer, value)));
        event.properties().removeIf(field -> field.getValue().equals(TextNode.valueOf("")));
        return event;
    }

    /** Of a field in a selector. */
    static String olderPathOf(String path) {
        String first = path.split("\\.", 2)[0];
        return OLDER_NAMES.getOrDefault(first, first) + path.substring(first.length());
    }

    private NewerEvents() {}
}
