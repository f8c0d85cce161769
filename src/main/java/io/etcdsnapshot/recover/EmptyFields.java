package io.etcdsnapshot.recover;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.ObjectApi;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** An API server refuses a field that it does not know, even one that says nothing. Such a one can go. */
final class EmptyFields {
    private static final Pattern UNKNOWN = Pattern.compile("unknown field \"([^\"]+)\"");

    /** The object without the fields that a refusal names. Empty unless each holds only a zero, or lies in a status. */
    static Optional<ObjectNode> without(ObjectApi.Answer.Refused refusal, ObjectNode object) {
        ObjectNode rest = object.deepCopy();
        for (String path : UNKNOWN.matcher(refusal.message())
                .results()
                .map(found -> found.group(1))
                .toList()) {
            // From spec.ports[0].name to /spec/ports/0/name.
            String pointer = "/" + path.replace("]", "").replaceAll("[.\\[]", "/");
            if (!isZero(rest.at(pointer)) && !pointer.startsWith("/status/")) {
                return Optional.empty();
            }
            int last = pointer.lastIndexOf('/');
            Json.remove(rest, pointer.substring(0, last), List.of(pointer.substring(last + 1)));
        }
        return rest.equals(object) ? Optional.empty() : Optional.of(rest);
    }

    private static boolean isZero(JsonNode value) {
        return switch (value.getNodeType()) {
            case NULL -> true;
            case BOOLEAN -> !value.asBoolean();
            case NUMBER -> value.decimalValue().signum() == 0;
            case STRING -> value.asText().isEmpty();
            case ARRAY, OBJECT -> value.isEmpty();
            default -> false;
        };
    }

    private EmptyFields() {}
}
