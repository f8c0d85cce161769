import java.util.regex.MatchResult;

/**
 * Usage: WriteSchema DIRECTORY prints the schema of the stored kinds, from the Go sources of k8s.io in that directory. The .proto
 * files give each field's number and type. Only the Go tags tell its name in JSON, and whether a zero is left out there.
 */
record Field(int number, String type) {}

record Tag(String name, boolean pointer, List<String> options) {}

record Message(List<Field> fields, Map<Integer, Tag> tags, List<Integer> retired) {}

/** These have a JSON form of their own. */
static final Map<String, String> SPECIAL = Map.of(
        "Time", "time",
        "MicroTime", "microtime",
        "Quantity", "quantity",
        "IntOrString", "intorstring",
        "RawExtension", "json",
        "FieldsV1", "json",
        "ExtraValue", "strings");

/** The API serves these, but stores them as another kind, or not at all. */
static final Pattern NOT_STORED = Pattern.compile("extensions/.*|events\\.k8s\\.io/.*|v1 ComponentStatus");

final Map<String, Message> messages = new HashMap<>();
final Map<String, String> apiVersions = new HashMap<>();
final SortedSet<String> roots = new TreeSet<>();
final SortedSet<String> kinds = new TreeSet<>();

void main(String[] arguments) throws IOException {
    Path sources = Path.of(arguments[0]);
    read(sources.resolve("apimachinery/pkg/apis/meta/v1"));
    try (Stream<Path> files = Files.walk(sources.resolve("api"))) {
        for (Path proto : files.filter(file -> file.endsWith("generated.proto")).toList()) {
            read(proto.getParent());
        }
    }
    kinds.forEach(IO::println);
    var blocks = new TreeMap<String, String>();
    roots.forEach(root -> describe(root, blocks));
    blocks.values().forEach(IO::print);
}

void read(Path directory) throws IOException {
    String proto = Files.readString(directory.resolve("generated.proto"));
    String go = goSource(directory);
    String protoPackage = first("(?m)^package (\\S+);", proto);
    String group = first("const GroupName = \"(.*)\"", go);
    String apiVersion = (group.isEmpty() ? "" : group + "/") + directory.getFileName();
    apiVersions.put(protoPackage, apiVersion);
    Map<String, String> structs = structs(directory);
    for (MatchResult message : all("(?ms)^message (\\w+) \\{$(.*?)^}", proto)) {
        String struct = structs.getOrDefault(message.group(1), "");
        messages.put(
                protoPackage + "." + message.group(1),
                new Message(fields(message.group(2), protoPackage), tags(struct), retired(struct)));
    }
    for (MatchResult client : all("(?ms)^// \\+genclient$(.*?)^type (\\w+) struct", go)) {
        String marks = client.group(1);
        String kind = client.group(2);
        if (!marks.contains("onlyVerbs=create") && !marks.contains("noVerbs")) {
            roots.add(protoPackage + "." + kind);
            if (!NOT_STORED.matcher(apiVersion + " " + kind).matches()) {
                kinds.add(String.join(
                        " ", "kind", apiVersion, kind, plural(kind), marks.contains("nonNamespaced") ? "cluster" : "namespace"));
            }
        }
    }
}

/** The body of each. A version may take one over from another version of its group. */
Map<String, String> structs(Path directory) throws IOException {
    String go = goSource(directory);
    var structs = new HashMap<String, String>();
    all("(?ms)^type (\\w+) struct \\{$(.*?)^}", go).forEach(struct -> structs.put(struct.group(1), struct.group(2)));
    for (MatchResult copy : all("(?m)^type (\\w+) (v\\d)\\.\\1$", go)) {
        structs.put(copy.group(1), structs(directory.resolveSibling(copy.group(2))).get(copy.group(1)));
    }
    return structs;
}

String goSource(Path directory) throws IOException {
    var source = new StringBuilder();
    try (Stream<Path> files = Files.list(directory)) {
        for (Path file : files.sorted().toList()) {
            if (file.getFileName().toString().matches("(?!.*(generated|_test)).*\\.go")) {
                source.append(Files.readString(file));
            }
        }
    }
    return source.toString();
}

String plural(String kind) {
    String name = kind.toLowerCase(Locale.ROOT);
    return name.equals("endpoints") ? name : name.replaceFirst("s$", "se").replaceFirst("y$", "ie") + "s";
}

List<Field> fields(String body, String protoPackage) {
    return all("(?m)^ +(optional |repeated |map<string, )([\\w.]+)>? \\w+ = (\\d+);", body).stream()
            .map(field -> {
                String shape = field.group(1).startsWith("map") ? "{}" : field.group(1).startsWith("repeated") ? "[]" : "";
                String type = field.group(2);
                String full = type.startsWith(".") ? type.substring(1) : type.matches("[A-Z].*") ? protoPackage + "." + type : type;
                return new Field(Integer.parseInt(field.group(3)), shape + full);
            })
            .toList();
}

Map<Integer, Tag> tags(String struct) {
    var tags = new HashMap<Integer, Tag>();
    for (MatchResult field : all("(?m)^\\t([\\w*][^`\\n]*)`((?=.*json:).*protobuf:\"\\w+,(\\d+).*)`", struct)) {
        List<String> json = List.of(first("json:\"([^\"]*)\"", field.group(2)).split(",", -1));
        boolean pointer = field.group(1).matches("(\\w+\\s+)?\\*.*");
        tags.put(Integer.parseInt(field.group(3)), new Tag(json.getFirst(), pointer, json.subList(1, json.size())));
    }
    return tags;
}

/** A field that was removed stays behind as a comment, and in the objects that were stored before. */
List<Integer> retired(String struct) {
    return all("(?m)^\\t//.*protobuf:\"\\w+,(\\d+)", struct).stream()
            .map(field -> Integer.valueOf(field.group(1)))
            .toList();
}

void describe(String fullName, Map<String, String> blocks) {
    if (blocks.putIfAbsent(nameOf(fullName), "") != null) {
        return;
    }
    Message message = messages.get(fullName);
    var lines = new TreeMap<Integer, String>();
    message.retired().forEach(number -> lines.put(number, "- retired optional"));
    for (Field field : message.fields()) {
        Tag tag = Objects.requireNonNull(message.tags().get(field.number()), () -> fullName + " has no Go tag for " + field);
        String shape = first("^(\\W*)", field.type());
        String element = field.type().substring(shape.length());
        String type = SPECIAL.getOrDefault(element.substring(element.lastIndexOf('.') + 1), element);
        if (type.contains(".")) {
            describe(type, blocks);
        }
        lines.put(
                field.number(),
                String.join(" ", tag.name().isEmpty() ? "-" : tag.name(), shape + (type.contains(".") ? nameOf(type) : type), rule(field, tag)));
    }
    var block = new StringBuilder("message " + nameOf(fullName) + "\n");
    lines.forEach((number, line) -> block.append(" " + number + " " + line + "\n"));
    blocks.put(nameOf(fullName), block.toString());
}

String rule(Field field, Tag tag) {
    boolean canBeNil = tag.pointer() || field.type().matches("\\W.*|bytes");
    boolean scalar = field.type().matches("[a-z0-9]+");
    if (tag.name().isEmpty()) {
        return "inline";
    } else if (tag.options().contains("omitzero") || (tag.options().contains("omitempty") && scalar && !tag.pointer())) {
        return "omit-zero";
    }
    return canBeNil && !tag.options().contains("omitempty") ? "nullable" : "optional";
}

String nameOf(String fullName) {
    int dot = fullName.lastIndexOf('.');
    return Objects.requireNonNull(apiVersions.get(fullName.substring(0, dot)), () -> fullName + " needs a JSON form in SPECIAL")
            + fullName.substring(dot);
}

List<MatchResult> all(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().toList();
}

String first(String regex, String text) {
    return all(regex, text).getFirst().group(1);
}
