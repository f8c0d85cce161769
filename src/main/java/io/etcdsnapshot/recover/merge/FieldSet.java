package io.etcdsnapshot.recover.merge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.text.Json;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The fields that one manager owns, as the tree of an entry in {@code managedFields}. */
public record FieldSet(JsonNode tree) {
    /** Stands for a map or an item itself, among its members. */
    private static final String ITSELF = ".";

    public static FieldSet of(JsonNode entry) {
        return new FieldSet(entry.path("fieldsV1"));
    }

    /** Those who own a field or a part of it. If nobody does, those who own as one value what it lies in. */
    public static Set<String> ownersOf(Field field, JsonNode object) {
        var byDepth = new TreeMap<Integer, Set<String>>();
        for (JsonNode entry : object.at("/metadata/managedFields")) {
            of(entry)
                    .depthOf(field)
                    .ifPresent(depth -> byDepth.computeIfAbsent(depth, _ -> new TreeSet<>())
                            .add(entry.path("manager").asText()));
        }
        return byDepth.isEmpty() ? Set.of() : byDepth.lastEntry().getValue();
    }

    /** After how many steps the way to a field ends in this set. Empty if it leaves the set. */
    private OptionalInt depthOf(Field field) {
        JsonNode node = tree;
        int depth = 0;
        for (; depth < field.steps().size() && !node.isEmpty(); depth++) {
            node = branch(node, field.steps().get(depth));
        }
        return node.isMissingNode() || depth == 0 ? OptionalInt.empty() : OptionalInt.of(depth);
    }

    private static JsonNode branch(JsonNode node, Field.Step step) {
        return switch (step) {
            case Field.Member(var name) -> node.path("f:" + name);
            case Field.Item(var key) ->
                node.propertyStream()
                        .filter(each -> each.getKey().startsWith("k:")
                                && Json.parse(each.getKey().substring(2).getBytes(UTF_8))
                                        .equals(key))
                        .map(Map.Entry::getValue)
                        .findFirst()
                        .orElse(MissingNode.getInstance());
        };
    }

    public boolean isEmpty() {
        return tree.isEmpty();
    }

    public FieldSet intersection(FieldSet other) {
        return isEmpty() || other.isEmpty() ? new FieldSet(Json.object()) : new FieldSet(common(tree, other.tree));
    }

    private static JsonNode common(JsonNode one, JsonNode other) {
        ObjectNode both = Json.object();
        for (Map.Entry<String, JsonNode> part : spelledOut(one).properties()) {
            JsonNode theirs = spelledOut(other).path(part.getKey());
            if (theirs.isObject() && part.getValue().isEmpty() && theirs.isEmpty()) {
                both.putObject(part.getKey());
            } else if (theirs.isObject()) {
                Optional.of(common(part.getValue(), theirs))
                        .filter(not(JsonNode::isEmpty))
                        .ifPresent(shared -> both.set(part.getKey(), shared));
            }
        }
        return both;
    }

    public FieldSet union(FieldSet other) {
        return isEmpty() ? other : other.isEmpty() ? this : new FieldSet(either(tree, other.tree));
    }

    private static JsonNode either(JsonNode one, JsonNode other) {
        if (one.equals(other)) {
            return one;
        }
        ObjectNode all = Json.object().setAll(spelledOut(one));
        spelledOut(other)
                .forEachEntry((step, theirs) -> all.set(step, all.has(step) ? either(all.get(step), theirs) : theirs));
        return all;
    }

    /** A node without members is short for one that has only itself. */
    private static ObjectNode spelledOut(JsonNode node) {
        return node.isEmpty() ? Json.object().set(ITSELF, Json.object()) : (ObjectNode) node;
    }
}
