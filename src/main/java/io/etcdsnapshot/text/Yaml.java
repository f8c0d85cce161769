package io.etcdsnapshot.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.SmallFiles;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.ReaderException;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/**
 * One place in a YAML file, read as a server reads it: YAML 1.1, the first document only. It works on the node
 * graph below Jackson's YAML module, which alone has line numbers and resolves anchors.
 */
public final class Yaml {
    private static final int DEEPEST = 50;
    private static final int MOST_ALIASES = 50;

    private final Path file;
    private final boolean asWritten;
    private final @Nullable Node node;

    private Yaml(Path file, boolean asWritten, @Nullable Node node) {
        this.file = file;
        this.asWritten = asWritten;
        this.node = node;
    }

    private Yaml at(@Nullable Node other) {
        return new Yaml(file, asWritten, other);
    }

    /** The same place, where {@code no} and {@code 007} stay the words that they are. No server has to agree with us there. */
    public Yaml asWritten() {
        return new Yaml(file, true, node);
    }

    /** The line on which a second document starts, if that has anything in it. Only the first is ever read. */
    public static OptionalInt secondDocumentIn(byte[] content) {
        List<String> lines = decode(content).replace("\ufeff", "").lines().toList();
        int start = 0;
        boolean begun = false;
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).matches("---(\\s.*)?")) {
                start = begun && start == 0 ? i + 1 : start;
            } else if (!lines.get(i).matches("\\s*(#.*)?|%.*|\\.\\.\\.\\s*")) {
                if (start > 0) {
                    return OptionalInt.of(start);
                }
                begun = true;
            }
        }
        return OptionalInt.empty();
    }

    /** The file's top-level mapping, or empty if there is no such file. */
    public static Optional<Yaml> read(Path file) {
        return SmallFiles.readIfPresent(file).map(bytes -> of(file, bytes));
    }

    /** Of content that messages are to call by a file's name. */
    public static Yaml of(Path file, byte[] content) {
        return parse(file, withoutSeparatingTabs(decode(content)));
    }

    private static String decode(byte[] bytes) {
        boolean utf16 = bytes.length >= 2 && (bytes[0] ^ bytes[1]) == 1 && (bytes[0] & 0xfe) == 0xfe;
        return new String(bytes, utf16 ? StandardCharsets.UTF_16 : UTF_8);
    }

    /** A server's parser takes a tab wherever it only separates things. This one does not. */
    private static String withoutSeparatingTabs(String text) {
        if (text.indexOf('\t') < 0) {
            return text;
        }
        return text.stripLeading().startsWith("{")
                ? text.replace('\t', ' ')
                : text.replaceAll("(?m)^([ -]*+[\\w.+-]++:)[ \\t]++", "$1 ")
                        .replaceAll("(?m)([\"'\\]])[ \\t]++(?=#|$)", "$1 ");
    }

    private static Yaml parse(Path file, String text) {
        var limits = new LoaderOptions();
        limits.setNestingDepthLimit(DEEPEST);
        limits.setMaxAliasesForCollections(MOST_ALIASES);
        limits.setTagInspector(_ -> true); // Nothing is ever constructed from a tag.
        var reader = new StreamReader(text);
        try {
            var composer = new Composer(new ParserImpl(reader, limits), new Resolver(), limits);
            var top = new Yaml(file, false, composer.checkNode() ? composer.getNode() : null);
            if (!(top.node instanceof MappingNode)
                    && (top.node instanceof SequenceNode || !top.text().isEmpty())) {
                throw Failure.usage(top.where() + " is not a `key: value` line", "check for a missing colon or space");
            }
            return top;
        } catch (MarkedYAMLException e) {
            // The library's own message quotes the line, which may hold the token.
            int line = e.getProblemMark().getLine();
            String start = e.getContextMark() == null || e.getContextMark().getLine() == line
                    ? ""
                    : ", in what starts on line " + (e.getContextMark().getLine() + 1);
            throw invalid(file, line, withoutQuotedInput(e.getProblem()) + start);
        } catch (ReaderException e) {
            String before = text.substring(0, Math.max(0, text.indexOf(e.getCodePoint())));
            throw invalid(file, (int) before.chars().filter(c -> c == '\n').count(), "it holds a control character");
        } catch (YAMLException e) {
            throw invalid(
                    file,
                    reader.getLine(),
                    "it is past the limit of " + DEEPEST + " levels of nesting or " + MOST_ALIASES + " aliases");
        }
    }

    private static String withoutQuotedInput(String problem) {
        return problem.replaceFirst("(, but found|: |(?<=alias|handle|escape character) ).*", "")
                .strip();
    }

    private static Failure invalid(Path file, int lineFromZero, String problem) {
        return Failure.usage(file + " line " + (lineFromZero + 1) + " is not valid YAML: " + problem);
    }

    /** The entries of a mapping in order, repeated keys included. */
    public List<Map.Entry<String, Yaml>> entries() {
        List<NodeTuple> tuples = node instanceof MappingNode mapping ? mapping.getValue() : List.of();
        return tuples.stream()
                .map(tuple -> Map.entry(at(tuple.getKeyNode()).text(), at(tuple.getValueNode())))
                .toList();
    }

    public Yaml get(String key) {
        return entries().reversed().stream()
                .filter(entry -> entry.getKey().equals(key))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(at(null));
    }

    /** The items of a list. Anything else is its own only item. */
    public List<Yaml> items() {
        return node instanceof SequenceNode list
                ? list.getValue().stream().map(item -> at(item)).toList()
                : List.of(this);
    }

    public boolean isMapping() {
        return node instanceof MappingNode;
    }

    /** The place of the last key of that name, which for a block is the line before its value. */
    public String whereIs(String key) {
        List<NodeTuple> tuples = node instanceof MappingNode mapping ? mapping.getValue() : List.of();
        return tuples.reversed().stream()
                .map(tuple -> at(tuple.getKeyNode()))
                .filter(name -> name.text().equals(key))
                .findFirst()
                .orElse(this)
                .where();
    }

    public boolean isCollection() {
        return node != null && !(node instanceof ScalarNode);
    }

    /** A scalar as the server would pass it to a flag: {@code yes} is {@code true}, and {@code 010} is {@code 8}. */
    public String text() {
        if (!(node instanceof ScalarNode scalar)) {
            return "";
        }
        String text = scalar.getValue().strip();
        if (!scalar.isPlain() || (asWritten && !text.matches("~|null"))) {
            return text;
        }
        return switch (text) {
            case "~", "null", "Null", "NULL" -> "";
            case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "True", "TRUE" -> "true";
            case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "False", "FALSE" -> "false";
            default -> text.length() <= 24 && text.matches("[-+]?\\d.*") ? number(text) : text;
        };
    }

    private static String number(String text) {
        return text.matches("[-+]?\\d+\\.\\d*")
                ? new BigDecimal(text).stripTrailingZeros().toPlainString()
                : GoValues.integer(text).map(String::valueOf).orElse(text);
    }

    public String where() {
        return node == null
                ? file.toString()
                : file + " line " + (node.getStartMark().getLine() + 1);
    }
}
