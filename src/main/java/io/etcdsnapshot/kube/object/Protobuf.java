package io.etcdsnapshot.kube.object;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.WireFormat;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.kube.object.Schema.Field;
import io.etcdsnapshot.kube.object.Schema.Rule;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Turns the stored form of a built-in object into the JSON that Go would make of it. */
public final class Protobuf {
    /** What every such value starts with. */
    static final byte[] MAGIC = {'k', '8', 's', 0};

    private static final DateTimeFormatter MICROSECONDS = DateTimeFormatter.ofPattern(
                    "uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    /** The years 0 and 9999, beyond which RFC 3339 has no form. */
    private static final long FIRST_SECOND = -62_167_219_200L;

    private static final long LAST_SECOND = 253_402_300_799L;

    private static final Schema.Message TYPE = message("apiVersion", "string", "kind", "string");
    private static final Schema.Message TIME = message("seconds", "int64", "nanos", "int32");
    private static final Schema.Message INT_OR_STRING = message("type", "int64", "int", "int32", "string", "string");
    private static final Schema.Message QUANTITY = message("string", "string");
    private static final Schema.Message RAW = message("json", "embedded");
    private static final Schema.Message STRINGS = message("items", "[]string");

    /** A map is stored as a list of these, which differ only in the type of the value. */
    private static final Map<String, Schema.Message> MAP_ENTRIES = new ConcurrentHashMap<>();

    private static final Pattern API_VERSION = Pattern.compile("[-./a-z0-9]{2,253}");
    private static final Pattern KIND = Pattern.compile("[A-Z]\\w{0,62}");

    /** The tree, and what had to be left out of it. */
    public record Decoded(ObjectNode tree, List<UnknownField> unknown) {}

    private final Schema schema = Schema.builtIn();
    private final List<UnknownField> unknown = new ArrayList<>();
    private final Deque<String> path = new ArrayDeque<>();
    private final CodedInputStream in;

    private final boolean skipsManagedFields;

    private Protobuf(byte[] value, boolean skipsManagedFields) {
        this.skipsManagedFields = skipsManagedFields;
        in = CodedInputStream.newInstance(value, MAGIC.length, value.length - MAGIC.length);
    }

    /** The value starts with the {@link #MAGIC}. */
    public static Decoded decode(byte[] value) throws Undecodable {
        return decode(value, false);
    }

    /** The managedFields are often half of the work. */
    static Decoded decode(byte[] value, boolean skipsManagedFields) throws Undecodable {
        var reader = new Protobuf(value, skipsManagedFields);
        try {
            return new Decoded(reader.envelope(), List.copyOf(reader.unknown));
        } catch (IOException e) {
            throw Undecodable.damaged(
                    "its protobuf is garbled" + (reader.path.isEmpty() ? "" : " at " + String.join(".", reader.path)));
        }
    }

    /** The text at a path of field numbers in such a value, of a kind that the schema need not have. Empty if there is none. */
    public static String textAt(byte[] value, int... path) {
        try {
            ByteString found = ByteString.copyFrom(value).substring(Math.min(MAGIC.length, value.length));
            for (int number : path) {
                found = first(UnknownFieldSet.parseFrom(found), number);
            }
            return found.toStringUtf8();
        } catch (InvalidProtocolBufferException e) {
            return "";
        }
    }

    static ByteString first(UnknownFieldSet message, int field) {
        return message.getField(field).getLengthDelimitedList().stream()
                .findFirst()
                .orElse(ByteString.EMPTY);
    }

    /** Go writes fields in the order of their numbers, so the type comes before the object. */
    private ObjectNode envelope() throws IOException, Undecodable {
        require(in.readTag() == tag(1, WireFormat.WIRETYPE_LENGTH_DELIMITED));
        ObjectNode object = nested(TYPE);
        String apiVersion = object.path("apiVersion").asText();
        String kind = object.path("kind").asText();
        require(API_VERSION.matcher(apiVersion).matches() && KIND.matcher(kind).matches());
        if (!schema.knows(apiVersion, kind)) {
            throw new Undecodable(
                    Undecodable.Reason.UNKNOWN,
                    "it is a " + kind + " of " + apiVersion + ", which the schema of Kubernetes " + schema.release()
                            + " lacks");
        }
        require(in.readTag() == tag(2, WireFormat.WIRETYPE_LENGTH_DELIMITED));
        object.setAll(nested(schema.message(Schema.nameOf(apiVersion, kind))));
        // The rest would name another encoding of the object, and an API server leaves it empty.
        for (int tag; (tag = in.readTag()) != 0; ) {
            require(WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED
                    && in.readBytes().isEmpty());
        }
        return object;
    }

    private ObjectNode nested(Schema.Message message) throws IOException {
        int outer = in.pushLimit(in.readRawVarint32());
        ObjectNode object = Json.object();
        for (int tag; (tag = in.readTag()) != 0; ) {
            Field field = message.fields().get(WireFormat.getTagFieldNumber(tag));
            if (field == null || field.type().equals(Field.RETIRED)) {
                passOver(tag, field != null);
            } else if (skipsManagedFields && field.name().equals("managedFields")) {
                require(in.skipField(tag));
            } else {
                read(field, tag, object);
            }
        }
        in.popLimit(outer);
        message.nullable().forEach(name -> object.putIfAbsent(name, NullNode.instance));
        return object;
    }

    private void read(Field field, int tag, ObjectNode into) throws IOException {
        boolean number = field.shape() != Schema.Shape.MAP && isVarint(field.type());
        require(WireFormat.getTagWireType(tag)
                == (number ? WireFormat.WIRETYPE_VARINT : WireFormat.WIRETYPE_LENGTH_DELIMITED));
        if (field.rule() == Rule.INLINE) {
            into.setAll(nested(schema.message(field.type())));
            return;
        }
        path.addLast(field.name());
        switch (field.shape()) {
            case LIST -> into.withArrayProperty(field.name()).add(value(field.type()));
            case MAP -> {
                ObjectNode entry = nested(
                        MAP_ENTRIES.computeIfAbsent(field.type(), type -> message("key", "string", "value", type)));
                into.withObjectProperty(field.name())
                        .set(
                                entry.path("key").asText(),
                                entry.has("value") ? entry.get("value") : TextNode.valueOf(""));
            }
            case SINGLE -> {
                JsonNode value = value(field.type());
                if (field.rule() != Rule.OMIT_ZERO || !isZero(value)) {
                    into.set(field.name(), value);
                }
            }
        }
        path.removeLast();
    }

    private JsonNode value(String type) throws IOException {
        return switch (type) {
            case "string" -> TextNode.valueOf(in.readString());
            case "bytes" -> TextNode.valueOf(Base64.getEncoder().encodeToString(in.readByteArray()));
            case "bool" -> BooleanNode.valueOf(in.readBool());
            case "int32" -> Json.number(in.readInt32());
            case "int64" -> Json.number(in.readInt64());
            case "time" -> time(false);
            case "microtime" -> time(true);
            case "quantity" -> nested(QUANTITY).get("string") instanceof TextNode text ? text : TextNode.valueOf("0");
            case "intorstring" -> intOrString();
            case "strings" -> nested(STRINGS).withArrayProperty("items");
            case "json" -> requireNonNullElse(nested(RAW).get("json"), NullNode.instance);
            case "embedded" -> embedded(in.readByteArray());
            default -> nested(schema.message(type));
        };
    }

    private JsonNode time(boolean precise) throws IOException {
        ObjectNode time = nested(TIME);
        if (time.isEmpty()) {
            return NullNode.instance;
        }
        long seconds = time.path("seconds").asLong();
        long nanos = time.path("nanos").asLong();
        require(seconds >= FIRST_SECOND && seconds <= LAST_SECOND && nanos >= 0 && nanos < 1_000_000_000);
        return TextNode.valueOf(
                precise
                        ? MICROSECONDS.format(Instant.ofEpochSecond(seconds, nanos))
                        : Instant.ofEpochSecond(seconds).toString());
    }

    private JsonNode intOrString() throws IOException {
        ObjectNode either = nested(INT_OR_STRING);
        long type = either.path("type").asLong();
        require(type == 0 || type == 1);
        return type == 0
                ? Json.number(either.path("int").asLong())
                : TextNode.valueOf(either.path("string").asText());
    }

    private static JsonNode embedded(byte[] bytes) throws IOException {
        JsonNode json =
                bytes.length == 0 ? NullNode.instance : Cbor.isCbor(bytes) ? Cbor.parse(bytes) : Json.parseWhole(bytes);
        require(!json.isMissingNode());
        return json;
    }

    /** An older API server wrote a retired field into every object, though as a zero. */
    private void passOver(int tag, boolean retired) throws IOException {
        byte[] content = switch (WireFormat.getTagWireType(tag)) {
            case WireFormat.WIRETYPE_VARINT ->
                BigInteger.valueOf(in.readInt64()).toByteArray();
            case WireFormat.WIRETYPE_LENGTH_DELIMITED -> in.readByteArray();
            case WireFormat.WIRETYPE_FIXED64 -> in.readRawBytes(Long.BYTES);
            default -> throw new IOException();
        };
        boolean zero = WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_LENGTH_DELIMITED
                ? holdsOnlyZeros(content)
                : new BigInteger(content).signum() == 0;
        if (!retired || !zero) {
            unknown.add(new UnknownField(
                    String.join(".", path),
                    WireFormat.getTagFieldNumber(tag),
                    HexFormat.of().formatHex(Digests.sha256().digest(content)),
                    zero));
        }
    }

    /** True of an empty text, and of a message whose every field is a zero or empty. No other text is such a message. */
    private static boolean holdsOnlyZeros(byte[] content) {
        try {
            var message = CodedInputStream.newInstance(content);
            for (int tag; (tag = message.readTag()) != 0; ) {
                if (!Set.of(WireFormat.WIRETYPE_VARINT, WireFormat.WIRETYPE_LENGTH_DELIMITED)
                                .contains(WireFormat.getTagWireType(tag))
                        || message.readRawVarint64() != 0) {
                    return false;
                }
            }
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean isVarint(String type) {
        return type.equals("bool") || type.equals("int32") || type.equals("int64");
    }

    private static boolean isZero(JsonNode value) {
        return switch (value.getNodeType()) {
            case STRING -> value.asText().isEmpty();
            case NUMBER -> value.asLong() == 0;
            case BOOLEAN -> !value.asBoolean();
            default -> value.isNull();
        };
    }

    private static int tag(int number, int wireType) {
        return number << 3 | wireType;
    }

    /** A message of apimachinery's own, from the name and the type of each field in turn. */
    private static Schema.Message message(String... namesAndTypes) {
        var fields = new HashMap<Integer, Field>();
        for (int i = 0; i < namesAndTypes.length; i += 2) {
            fields.put(i / 2 + 1, Field.parse(namesAndTypes[i], namesAndTypes[i + 1], "optional"));
        }
        return new Schema.Message(fields, List.of());
    }

    private static void require(boolean sound) throws IOException {
        if (!sound) {
            throw new IOException();
        }
    }
}
