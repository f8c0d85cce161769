package io.etcdsnapshot.recover.merge;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.List;
import java.util.Optional;

/** What tells the parts of a value apart, as an API server's OpenAPI document has it. */
public final class Shape {
    /** Its objects are maps, and its lists have no keys. */
    public static final Shape UNKNOWN = new Shape(MissingNode.getInstance(), MissingNode.getInstance());

    private final JsonNode document;
    private final JsonNode schema;

    private Shape(JsonNode document, JsonNode schema) {
        this.document = document;
        this.schema = schema;
    }

    /** Empty if the document does not describe that kind. */
    public static Optional<Shape> of(JsonNode document, String apiVersion, String kind) {
        return document.at("/components/schemas")
                .valueStream()
                .filter(schema -> schema.path("x-kubernetes-group-version-kind")
                        .valueStream()
                        .anyMatch(type -> type.path("kind").asText().equals(kind)
                                && apiVersionOf(type).equals(apiVersion)))
                .findFirst()
                .map(schema -> new Shape(document, schema));
    }

    private static String apiVersionOf(JsonNode type) {
        String group = type.path("group").asText();
        return (group.isEmpty() ? "" : group + "/") + type.path("version").asText();
    }

    Shape member(String name) {
        JsonNode declared = says("properties").path(name);
        return new Shape(document, declared.isMissingNode() ? says("additionalProperties") : declared);
    }

    Shape item() {
        return new Shape(document, says("items"));
    }

    /** The members of a map have nothing to do with each other, whereas those of a struct may mean something only together. */
    boolean isMap() {
        return says("properties").isEmpty();
    }

    /** Such as a selector, or a reference to one key of one Secret. */
    boolean isAtomic() {
        return says("x-kubernetes-map-type").asText().equals("atomic");
    }

    /** The members by which an item of this list is known. A list that has none is one value. */
    List<String> keys() {
        JsonNode keys = says("x-kubernetes-list-map-keys");
        return keys.isEmpty()
                ? says("x-kubernetes-patch-merge-key").asOptional().map(JsonNode::asText).stream()
                        .toList()
                : keys.valueStream().map(JsonNode::asText).toList();
    }

    /** A schema that has something to add to a reference wraps that in an {@code allOf}. */
    private JsonNode says(String keyword) {
        String reference = schema.path("$ref").asText(schema.at("/allOf/0/$ref").asText());
        return schema.has(keyword) || !reference.startsWith("#/")
                ? schema.path(keyword)
                : document.at(reference.substring(1)).path(keyword);
    }
}
