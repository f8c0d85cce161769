package io.etcdsnapshot.kube.object;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The protobuf messages of the built-in kinds, from the resource that {@code scripts/schema} writes. */
public final class Schema {
    /** How Go turns a field into JSON. */
    enum Rule {
        /** It is there if it is set, even to zero. */
        OPTIONAL,
        /** Go stores it always, and leaves it out of JSON if it is zero. */
        OMIT_ZERO,
        /** It is null if it is not set. */
        NULLABLE,
        /** Its own fields stand in its place. */
        INLINE
    }

    enum Shape {
        SINGLE,
        LIST,
        MAP
    }

    /** The type is a scalar's, in lower case, or the name of a message. */
    record Field(String name, Shape shape, String type, Rule rule) {
        static final String RETIRED = "retired";

        static Field parse(String name, String type, String rule) {
            Shape shape = type.startsWith("[]") ? Shape.LIST : type.startsWith("{}") ? Shape.MAP : Shape.SINGLE;
            return new Field(
                    name,
                    shape,
                    type.substring(shape == Shape.SINGLE ? 0 : 2),
                    Rule.valueOf(rule.toUpperCase(Locale.ROOT).replace('-', '_')));
        }
    }

    record Message(Map<Integer, Field> fields, List<String> nullable) {}

    /** One version of one kind. */
    record Stored(String apiVersion, String kind, String plural, boolean namespaced) {}

    private static final class Loaded {
        static final Schema SCHEMA = load();
    }

    private final String release;
    private final List<Stored> kinds = new ArrayList<>();

    /** Most commands need a few of the messages, so each stays text until it is wanted. */
    private final Map<String, String> blocks = new HashMap<>();

    private final Map<String, Message> messages = new ConcurrentHashMap<>();

    private Schema(String text) {
        String[] parts = text.split("\nmessage ", -1);
        List<String> head = parts[0].lines().toList();
        release = head.get(1).substring("release ".length());
        for (String line : head.subList(2, head.size())) {
            String[] words = line.split(" ", -1);
            kinds.add(new Stored(words[1], words[2], words[3], words[4].equals("namespace")));
        }
        for (int i = 1; i < parts.length; i++) {
            blocks.put(parts[i].lines().findFirst().orElseThrow(), parts[i]);
        }
    }

    public static Schema builtIn() {
        return Loaded.SCHEMA;
    }

    private static Schema load() {
        try (InputStream in = requireNonNull(Schema.class.getResourceAsStream("schema.txt"))) {
            return new Schema(new String(in.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The newest release of Kubernetes that it covers, such as {@code 1.36}. */
    public String release() {
        return release;
    }

    public boolean knows(String apiVersion, String kind) {
        return blocks.containsKey(nameOf(apiVersion, kind));
    }

    static String nameOf(String apiVersion, String kind) {
        return apiVersion + "." + kind;
    }

    List<Stored> kinds() {
        return kinds;
    }

    Message message(String name) {
        return messages.computeIfAbsent(name, _ -> parse(requireNonNull(blocks.get(name))));
    }

    private static Message parse(String block) {
        var fields = new HashMap<Integer, Field>();
        block.lines().skip(1).map(line -> line.strip().split(" ", -1)).forEach(words -> {
            fields.put(Integer.valueOf(words[0]), Field.parse(words[1], words[2], words[3]));
        });
        return new Message(
                fields,
                fields.values().stream()
                        .filter(field -> field.rule() == Rule.NULLABLE)
                        .map(Field::name)
                        .toList());
    }
}
