package io.etcdsnapshot.kube.table;

import static io.etcdsnapshot.kube.table.Cells.textAt;
import static io.etcdsnapshot.kube.table.Column.AGE;
import static io.etcdsnapshot.kube.table.Column.NAME;
import static io.etcdsnapshot.kube.table.Column.text;
import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The table of one kind, for {@code get} and for the clients of {@code serve} alike. */
public record Columns(Kind kind, List<Column> all) {
    private static final List<Function<String, List<Column>>> FAMILIES =
            List.of(WorkloadColumns::of, ClusterColumns::of, NetworkColumns::of, StorageColumns::of, AccessColumns::of);

    /** In the version in which kubectl would ask for it. */
    public static Columns of(Kind kind) {
        return of(kind, kind.version());
    }

    /** The version matters only for a custom resource. */
    public static Columns of(Kind kind, String version) {
        if (kind.isBuiltIn()) {
            return new Columns(
                    kind,
                    FAMILIES.stream()
                            .map(family -> family.apply(kind.name()))
                            .filter(not(List::isEmpty))
                            .findFirst()
                            .orElse(List.of(NAME, text("Created At", "/metadata/creationTimestamp"))));
        }
        List<Column> own = kind.definedVersion(version).stream()
                .flatMap(defined -> defined.printerColumns().valueStream())
                .map(Columns::printerColumn)
                .toList();
        return new Columns(
                kind,
                Stream.concat(Stream.of(NAME), own.isEmpty() ? Stream.of(AGE) : own.stream())
                        .toList());
    }

    private static Column printerColumn(JsonNode defined) {
        JsonPath path = JsonPath.of(textAt(defined, "/jsonPath"));
        String type = textAt(defined, "/type");
        return new Column(
                textAt(defined, "/name"),
                type,
                defined.path("priority").asLong() != 0,
                false,
                (object, ages) ->
                        path.first(object).map(value -> as(type, value, ages)).orElse(NullNode.instance));
    }

    /** A value of another type leaves its cell empty. */
    private static JsonNode as(String type, JsonNode value, Ages ages) {
        return switch (type) {
            case "string" ->
                TextNode.valueOf(value.isContainerNode() ? Json.compact(value) : value.asText("<no value>"));
            case "integer" -> value.isNumber() ? Json.number(value.asLong()) : NullNode.instance;
            case "number" -> value.isNumber() ? value : NullNode.instance;
            case "boolean" -> value.isBoolean() ? value : NullNode.instance;
            case "date" -> value.isTextual() ? TextNode.valueOf(ages.of(value)) : NullNode.instance;
            default -> NullNode.instance;
        };
    }

    /** Without those of {@code -o wide}. */
    public Columns narrow() {
        return new Columns(kind, all.stream().filter(not(Column::wide)).toList());
    }

    public List<JsonNode> cells(JsonNode object, Ages ages) {
        return all.stream().map(column -> column.cell().of(object, ages)).toList();
    }

    /** The row of an object of which only the name is known. Its last column that is not wide says so. */
    public List<JsonNode> cellsOfUnreadable(String name) {
        Column last = narrow().all.getLast();
        return all.stream()
                .<JsonNode>map(column ->
                        TextNode.valueOf(column.isName() ? name : column.equals(last) ? "<cannot be read>" : "?"))
                .toList();
    }

    /** Whether its rows go by their {@link #rank}, and only then by their keys. */
    public boolean isRanked() {
        return kind.is("FlowSchema");
    }

    public long rank(JsonNode object) {
        return isRanked() ? object.at("/spec/matchingPrecedence").asLong() : 0;
    }
}
