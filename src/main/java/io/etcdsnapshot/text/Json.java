package io.etcdsnapshot.text;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * JSON trees, written byte for byte as Go writes them, because servers compare our text with their own. It uses
 * Jackson's streaming layer only: an ObjectMapper takes longer to start than most commands take to run.
 */
public final class Json {
    /** Go refuses what is nested more than 10,000 deep, and a listing adds a few levels. It takes a key of any length. */
    private static final int DEEPEST = 10_010;

    public static final StreamReadConstraints READ_LIMITS = StreamReadConstraints.builder()
            .maxNestingDepth(DEEPEST)
            .maxNameLength(Integer.MAX_VALUE)
            .build();
    public static final StreamWriteConstraints WRITE_LIMITS =
            StreamWriteConstraints.builder().maxNestingDepth(DEEPEST).build();

    private static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .streamReadConstraints(READ_LIMITS)
            .streamWriteConstraints(WRITE_LIMITS)
            .disable(JsonWriteFeature.WRITE_HEX_UPPER_CASE)
            .build();
    private static final int PIECE = 64 << 10;
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    public static ObjectNode object() {
        return NODES.objectNode();
    }

    /** An object with sorted keys, as Go writes a map. */
    public static ObjectNode object(Map<String, String> map) {
        ObjectNode object = object();
        new TreeMap<>(map).forEach(object::put);
        return object;
    }

    public static <T> ArrayNode array(List<T> items, Function<T, JsonNode> form) {
        return NODES.arrayNode().addAll(items.stream().map(form).toList());
    }

    /** As {@link #array(List, Function)}, for a long one that is only printed: each tree is made when it is read, and not kept. */
    public static <T> ArrayNode view(List<T> items, Function<T, JsonNode> form) {
        return new ArrayNode(NODES, new AbstractList<>() {
            @Override
            public JsonNode get(int index) {
                return form.apply(items.get(index));
            }

            @Override
            public int size() {
                return items.size();
            }
        });
    }

    public static ArrayNode array(List<String> texts) {
        return array(texts, NODES::textNode);
    }

    /** Of the same class as a number that was parsed, so that the two are equal. */
    public static JsonNode number(long value) {
        return NODES.numberNode(BigDecimal.valueOf(value));
    }

    /** Go's {@code omitempty}. */
    public static void putUnlessEmpty(ObjectNode object, String key, String value) {
        if (!value.isEmpty()) {
            object.put(key, value);
        }
    }

    /** The object at a JSON pointer, or the objects in the array there. Anything else gives none, so any tree is safe to edit. */
    public static List<ObjectNode> objectsAt(JsonNode tree, String pointer) {
        JsonNode found = tree.at(pointer);
        return (found.isArray() ? found.valueStream() : Stream.of(found))
                .filter(JsonNode::isObject)
                .map(ObjectNode.class::cast)
                .toList();
    }

    /** The first item of a list that has all these members, or else a missing node. */
    public static JsonNode itemWith(JsonNode list, JsonNode members) {
        return list.valueStream()
                .filter(item -> members.propertyStream()
                        .allMatch(member -> item.path(member.getKey()).equals(member.getValue())))
                .findFirst()
                .orElse(NODES.missingNode());
    }

    /** Takes these members out of each of the {@link #objectsAt} a pointer. */
    public static void remove(JsonNode tree, String pointer, List<String> names) {
        objectsAt(tree, pointer).forEach(object -> object.remove(names));
    }

    /** The text values of an object; empty for anything else. */
    public static Map<String, String> strings(JsonNode object) {
        var strings = new HashMap<String, String>();
        for (Map.Entry<String, JsonNode> property : object.properties()) {
            if (property.getValue().isTextual()) {
                strings.put(property.getKey(), property.getValue().asText());
            }
        }
        return Map.copyOf(strings);
    }

    /** The tree, or a missing node if {@code text} is not JSON. */
    public static JsonNode parse(byte[] text) {
        return parseWithoutArrays(null, new ByteArrayInputStream(text));
    }

    /** As {@link #parse}, but passes over each array that stands under this key. */
    public static JsonNode parseWithoutArrays(@Nullable String unwanted, InputStream text) {
        try (JsonParser parser = FACTORY.createParser(text)) {
            return parse(parser, unwanted);
        } catch (IOException e) {
            return NODES.missingNode();
        }
    }

    /** As {@link #parse}, but nothing may follow the tree. */
    public static JsonNode parseWhole(byte[] text) {
        try (JsonParser parser = FACTORY.createParser(text)) {
            return parseWhole(parser);
        } catch (IOException e) {
            return NODES.missingNode();
        }
    }

    /** The same, in the parser's format. */
    public static JsonNode parseWhole(JsonParser parser) throws IOException {
        JsonNode tree = parse(parser, null);
        return parser.nextToken() == null ? tree : NODES.missingNode();
    }

    private static JsonNode parse(JsonParser parser, @Nullable String unwanted) throws IOException {
        try {
            return parser.nextToken() == null ? NODES.missingNode() : read(parser, unwanted);
        } catch (NumberFormatException e) {
            // JSON sets no limit to an exponent, but a BigDecimal does.
            return NODES.missingNode();
        }
    }

    private static JsonNode read(JsonParser parser, @Nullable String unwanted) throws IOException {
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                ObjectNode object = object();
                while (parser.nextToken() != JsonToken.END_OBJECT) {
                    String key = parser.currentName();
                    if (parser.nextToken() == JsonToken.START_ARRAY && key.equals(unwanted)) {
                        parser.skipChildren();
                    } else {
                        object.set(key, read(parser, unwanted));
                    }
                }
                yield object;
            }
            case START_ARRAY -> {
                ArrayNode array = NODES.arrayNode();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    array.add(read(parser, unwanted));
                }
                yield array;
            }
            case VALUE_STRING -> NODES.textNode(parser.getText());
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> NODES.numberNode(parser.getDecimalValue());
            case VALUE_TRUE, VALUE_FALSE -> NODES.booleanNode(parser.getBooleanValue());
            default -> NODES.nullNode();
        };
    }

    public static String compact(JsonNode tree) {
        return text(tree, false, false);
    }

    public static String indented(JsonNode tree) {
        return text(tree, true, false) + "\n";
    }

    /** The same text in pieces, each of whole lines, so that a long one is never in memory at once. */
    public static void indented(JsonNode tree, Consumer<String> pieces) {
        var pending = new StringWriter() {
            @Override
            public void write(char[] text, int offset, int length) {
                super.write(text, offset, length);
                int end = getBuffer().length() < PIECE ? 0 : getBuffer().lastIndexOf("\n") + 1;
                if (end > 0) {
                    pieces.accept(escaped(getBuffer().substring(0, end)));
                    getBuffer().delete(0, end);
                }
            }
        };
        generate(tree, pending, true, false);
        pieces.accept(escaped(pending + "\n"));
    }

    /** With the keys in order, as kubectl prints an object. */
    public static String sorted(JsonNode tree) {
        return text(tree, true, true) + "\n";
    }

    private static String text(JsonNode tree, boolean indented, boolean sortKeys) {
        var text = new StringWriter();
        generate(tree, text, indented, sortKeys);
        return escaped(text.toString());
    }

    private static void generate(JsonNode tree, Writer text, boolean indented, boolean sortKeys) {
        try (JsonGenerator out = FACTORY.createGenerator(text)) {
            if (indented) {
                var fourSpaces = new DefaultIndenter("    ", "\n");
                out.setPrettyPrinter(new DefaultPrettyPrinter(Separators.createDefaultInstance()
                                .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                                .withObjectEmptySeparator("")
                                .withArrayEmptySeparator(""))
                        .withObjectIndenter(fourSpaces)
                        .withArrayIndenter(fourSpaces));
            }
            write(tree, out, sortKeys);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Go escapes these five for the sake of HTML. They can only stand inside strings. */
    private static String escaped(String text) {
        String escaped = text;
        for (char c : new char[] {'<', '>', '&', 0x2028, 0x2029}) {
            escaped = escaped.replace(String.valueOf(c), Text.spelledOut(c));
        }
        return escaped;
    }

    /** Writes a tree in the generator's format, such as YAML. */
    public static void write(JsonNode tree, JsonGenerator out, boolean sortKeys) throws IOException {
        switch (tree.getNodeType()) {
            case OBJECT -> {
                out.writeStartObject();
                var properties = new ArrayList<>(tree.properties());
                if (sortKeys) {
                    properties.sort(Map.Entry.comparingByKey());
                }
                for (var property : properties) {
                    out.writeFieldName(property.getKey());
                    write(property.getValue(), out, sortKeys);
                }
                out.writeEndObject();
            }
            case ARRAY -> {
                out.writeStartArray();
                for (JsonNode item : tree) {
                    write(item, out, sortKeys);
                }
                out.writeEndArray();
            }
            case STRING -> out.writeString(tree.asText());
            case NUMBER -> out.writeNumber(tree.decimalValue());
            case BOOLEAN -> out.writeBoolean(tree.asBoolean());
            default -> out.writeNull();
        }
    }

    private Json() {}
}
