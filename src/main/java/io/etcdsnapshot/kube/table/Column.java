package io.etcdsnapshot.kube.table;

import static io.etcdsnapshot.kube.table.Cells.firstOf;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.etcdsnapshot.text.Json;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One column of a kind's table.
 *
 * @param type as OpenAPI names it
 * @param wide whether only {@code -o wide} shows it
 * @param isName whether kubectl puts the kind in front of it, when it shows several
 */
public record Column(String title, String type, boolean wide, boolean isName, Cell cell) {
    /** A text, a number, a truth value, or a null node. */
    @FunctionalInterface
    public interface Cell {
        JsonNode of(JsonNode object, Ages ages);
    }

    static final Column NAME = text("Name", "/metadata/name").asName();
    static final Column AGE = timed("Age", (object, ages) -> ages.of(object.at("/metadata/creationTimestamp")));

    Column(String title, String type, Cell cell) {
        this(title, type, false, false, cell);
    }

    Column whenWide() {
        return new Column(title, type, true, isName, cell);
    }

    Column asName() {
        return new Column(title, type, wide, true, cell);
    }

    static Column timed(String title, BiFunction<JsonNode, Ages, String> cell) {
        return new Column(title, "string", (object, ages) -> TextNode.valueOf(cell.apply(object, ages)));
    }

    static Column text(String title, Function<JsonNode, String> cell) {
        return timed(title, (object, _) -> cell.apply(object));
    }

    static Column text(String title, String pointer) {
        return text(title, pointer, "");
    }

    static Column text(String title, String pointer, String otherwise) {
        return text(title, object -> firstOf(Cells.textAt(object, pointer), otherwise));
    }

    static Column number(String title, String pointer) {
        return new Column(
                title, "integer", (object, _) -> Json.number(object.at(pointer).asLong()));
    }

    /** Of the members of the lists or maps there. */
    static Column count(String title, String... pointers) {
        return new Column(
                title,
                "integer",
                (object, _) -> Json.number(Stream.of(pointers)
                        .mapToInt(pointer -> object.at(pointer).size())
                        .sum()));
    }

    static Column flag(String title, String pointer) {
        return new Column(
                title,
                "boolean",
                (object, _) -> BooleanNode.valueOf(object.at(pointer).asBoolean()));
    }
}
