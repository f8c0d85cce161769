package io.etcdsnapshot.serve;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.table.Ages;
import io.etcdsnapshot.kube.table.Column;
import io.etcdsnapshot.kube.table.Columns;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** How a client wants its objects: whole, or as the rows of a table. */
sealed interface Form {
    /** By the first type in the Accept header that we have. */
    static Form askedFor(Call call, Resource resource, Ages ages) {
        String accept = call.header("Accept");
        for (String type : Text.commaSeparated(accept.isEmpty() ? "*/*" : accept)) {
            List<String> parts =
                    Stream.of(type.split(";", -1)).map(String::strip).toList();
            boolean isJson = List.of("application/json", "application/*", "*/*").contains(parts.getFirst());
            if (isJson && parts.containsAll(List.of("as=Table", "v=v1"))) {
                return new Rows(resource.columns(), ages, call.parameter("includeObject"));
            } else if (isJson && !type.contains("as=")) {
                return new Whole(resource);
            }
        }
        throw Refusal.notAcceptable();
    }

    /** A list, but for its items and its metadata. */
    ObjectNode frame();

    /** The member of the frame that holds the items. */
    String items();

    /** The object is as it is stored, and the other gives it in the client's version. */
    JsonNode item(ObjectNode object, UnaryOperator<ObjectNode> convert);

    /** What stands for an object that cannot be read, if anything can. */
    Optional<JsonNode> placeholder(ObjectKey key);

    /** An item as the answer to a request for that one, or as an event's object. */
    JsonNode alone(JsonNode item);

    record Whole(Resource resource) implements Form {
        @Override
        public ObjectNode frame() {
            return Json.object().put("kind", resource.kind().name() + "List").put("apiVersion", resource.apiVersion());
        }

        @Override
        public String items() {
            return "items";
        }

        @Override
        public JsonNode item(ObjectNode object, UnaryOperator<ObjectNode> convert) {
            return convert.apply(object);
        }

        @Override
        public Optional<JsonNode> placeholder(ObjectKey key) {
            return Optional.empty();
        }

        @Override
        public JsonNode alone(JsonNode item) {
            return item;
        }
    }

    /** What is included of its object in each row is None, Object, or else its metadata. */
    record Rows(Columns columns, Ages ages, String included) implements Form {
        @Override
        public ObjectNode frame() {
            return meta("Table").set("columnDefinitions", Json.array(columns.all(), Rows::definitionOf));
        }

        boolean hasWholeObjects() {
            return included.equals("Object");
        }

        private static JsonNode definitionOf(Column column) {
            return Json.object()
                    .put("name", column.title())
                    .put("type", column.type())
                    .put("format", column.isName() ? "name" : "")
                    .put("description", "")
                    .put("priority", column.wide() ? 1 : 0);
        }

        @Override
        public String items() {
            return "rows";
        }

        @Override
        public JsonNode item(ObjectNode object, UnaryOperator<ObjectNode> convert) {
            return row(
                    columns.cells(object, ages),
                    hasWholeObjects() ? convert.apply(object) : partial(object.withObjectProperty("metadata")));
        }

        /** Not every client shows warnings. */
        @Override
        public Optional<JsonNode> placeholder(ObjectKey key) {
            ObjectNode metadata = Json.object().put("name", key.name());
            Json.putUnlessEmpty(metadata, "namespace", key.namespace());
            return Optional.of(row(columns.cellsOfUnreadable(key.name()), partial(metadata)));
        }

        private JsonNode row(List<JsonNode> cells, JsonNode object) {
            ObjectNode row = Json.object().set("cells", Json.array(cells, cell -> cell));
            return row.set("object", included.equals("None") ? null : object);
        }

        /** No table shows the managedFields, which would be most of its size. */
        private static JsonNode partial(ObjectNode metadata) {
            return meta("PartialObjectMetadata")
                    .set("metadata", Json.object().<ObjectNode>setAll(metadata).without("managedFields"));
        }

        @Override
        public JsonNode alone(JsonNode row) {
            ObjectNode table = frame();
            table.putObject("metadata")
                    .put(
                            "resourceVersion",
                            row.at("/object/metadata/resourceVersion").asText());
            table.putArray(items()).add(row);
            return table;
        }

        private static ObjectNode meta(String kind) {
            return Json.object().put("kind", kind).put("apiVersion", "meta.k8s.io/v1");
        }
    }
}
