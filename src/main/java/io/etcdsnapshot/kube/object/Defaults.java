package io.etcdsnapshot.kube.object;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The defaults in a definition's schema, which an API server fills in as it reads an object that is older than they are. Only the
 * parts of the schema that lead to one are kept.
 *
 * @param value of this field, or a missing node
 * @param others for each item of a list, or each value of a map
 */
public record Defaults(JsonNode value, boolean nullable, Map<String, Defaults> members, Optional<Defaults> others) {
    static Defaults in(JsonNode schema) {
        var members = new HashMap<String, Defaults>();
        schema.path("properties").properties().forEach(member -> members.put(member.getKey(), in(member.getValue())));
        members.values().removeIf(Defaults::isEmpty);
        Optional<Defaults> others = Stream.of("items", "additionalProperties")
                .map(schema::path)
                .filter(JsonNode::isObject)
                .map(Defaults::in)
                .filter(not(Defaults::isEmpty))
                .findFirst();
        return new Defaults(schema.path("default"), schema.path("nullable").asBoolean(), Map.copyOf(members), others);
    }

    private boolean isEmpty() {
        return value.isMissingNode() && members.isEmpty() && others.isEmpty();
    }

    public void fillIn(JsonNode node) {
        others.ifPresent(each -> node.forEach(each::fillIn));
        if (node instanceof ObjectNode object) {
            members.forEach((name, member) -> {
                if (!member.value.isMissingNode() && !(member.nullable ? object.has(name) : object.hasNonNull(name))) {
                    object.set(name, member.value.deepCopy());
                }
                member.fillIn(object.path(name));
            });
        }
    }
}
