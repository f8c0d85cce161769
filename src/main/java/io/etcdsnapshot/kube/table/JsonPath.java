package io.etcdsnapshot.kube.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.etcdsnapshot.text.Json;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A path in Kubernetes' dialect of JSONPath, as a definition's printer columns have it. No library reads that dialect. */
public record JsonPath(List<Function<JsonNode, Stream<JsonNode>>> steps) {
    private static final String FIELD = "(?:\\\\.|[^.\\[\\],$@{}\\s\\\\])++";
    private static final Pattern STEP = Pattern.compile("\\G(?:(?<descent>\\.(?=\\.))|\\.(?<field>" + FIELD
            + ")|\\.(?=\\[)" + "|\\[\\?\\((?<filter>(?:\"[^\"]*+\"|'[^']*+'|[^\"')])*+)\\)]|\\[(?<brackets>[^]]*+)])");
    private static final Pattern TEST = Pattern.compile("@(?<path>[^!<>=]*+)(?:(?<sign>[!<>=]=?+)(?<value>.++))?");
    private static final Pattern SLICE =
            Pattern.compile("(?<from>-?\\d{1,9})?(?<colon>:(?<to>-?\\d{1,9})?(?::(?<by>[1-9]\\d{0,8})?)?)?");
    private static final JsonPath NOWHERE = new JsonPath(List.of(_ -> Stream.empty()));

    /** Longer ones find nothing. Each step takes some of the stack. */
    private static final int LONGEST = 1000;

    /** One that cannot be read finds nothing. */
    public static JsonPath of(String text) {
        var steps = new ArrayList<Function<JsonNode, Stream<JsonNode>>>();
        Matcher step = STEP.matcher(text);
        int end = 0;
        for (; text.length() <= LONGEST && step.find(); end = step.end()) {
            steps.add(stepOf(step));
        }
        // Each further descent would multiply the work by the size of the object.
        return end == text.length() && text.indexOf("..") == text.lastIndexOf("..") ? new JsonPath(steps) : NOWHERE;
    }

    /** A column shows no more than that. */
    public Optional<JsonNode> first(JsonNode root) {
        return first(root, 0);
    }

    private Optional<JsonNode> first(JsonNode node, int step) {
        return step == steps.size()
                ? Optional.of(node)
                : steps.get(step)
                        .apply(node)
                        .flatMap(next -> first(next, step + 1).stream())
                        .findFirst();
    }

    private static Function<JsonNode, Stream<JsonNode>> stepOf(Matcher step) {
        if (step.group("descent") != null) {
            return JsonPath::withAllBelow;
        } else if (step.group("field") != null) {
            return step.group("field").equals("*")
                    ? JsonNode::valueStream
                    : member(step.group("field").replace("\\", ""));
        } else if (step.group("filter") != null) {
            Predicate<JsonNode> test = testOf(step.group("filter").strip());
            return list -> list.isArray() ? list.valueStream().filter(test) : Stream.empty();
        } else if (step.group("brackets") != null) {
            List<Function<JsonNode, Stream<JsonNode>>> union = Stream.of(
                            step.group("brackets").split(","))
                    .map(String::strip)
                    .distinct()
                    .map(JsonPath::subscript)
                    .toList();
            return node -> union.stream().flatMap(part -> part.apply(node)).distinct();
        }
        return Stream::of;
    }

    private static Stream<JsonNode> withAllBelow(JsonNode node) {
        var all = new ArrayList<JsonNode>();
        var pending = new ArrayDeque<>(List.of(node));
        while (!pending.isEmpty()) {
            all.add(pending.pop());
            all.getLast().valueStream().toList().reversed().forEach(pending::push);
        }
        return all.stream();
    }

    private static Function<JsonNode, Stream<JsonNode>> member(String name) {
        return node -> Stream.ofNullable(node.get(name));
    }

    private static Function<JsonNode, Stream<JsonNode>> subscript(String text) {
        Matcher slice = SLICE.matcher(text.equals("*") ? ":" : text);
        if (text.matches("'[^']*'")) {
            JsonPath inside = of("." + text.substring(1, text.length() - 1));
            return node -> inside.first(node).stream();
        } else if (!slice.matches()) {
            return _ -> Stream.empty();
        }
        Optional<Integer> from = Optional.ofNullable(slice.group("from")).map(Integer::valueOf);
        Optional<Integer> to = Optional.ofNullable(slice.group("to")).map(Integer::valueOf);
        int by = Integer.parseInt(requireNonNullElse(slice.group("by"), "1"));
        boolean single = slice.group("colon") == null;
        return list -> {
            int start = from.map(index -> within(list, index)).orElse(0);
            int end = single ? start + 1 : to.map(index -> within(list, index)).orElse(list.size());
            return !list.isArray() || start < 0 || end > list.size()
                    ? Stream.empty()
                    : IntStream.iterate(start, i -> i < end, i -> i + by).mapToObj(list::get);
        };
    }

    private static int within(JsonNode list, int index) {
        return index < 0 ? list.size() + index : index;
    }

    private static Predicate<JsonNode> testOf(String text) {
        Matcher test = TEST.matcher(text);
        if (!test.matches()) {
            return _ -> false;
        }
        JsonPath left = of(test.group("path").strip());
        if (test.group("sign") == null) {
            return item -> left.first(item).isPresent();
        }
        String sign = test.group("sign");
        Function<JsonNode, Optional<JsonNode>> right =
                operand(test.group("value").strip());
        return item -> left.first(item)
                .flatMap(one -> right.apply(item).map(other -> compares(one, sign, other)))
                .orElse(false);
    }

    private static Function<JsonNode, Optional<JsonNode>> operand(String text) {
        if (text.startsWith("@")) {
            return of(text.substring(1))::first;
        }
        JsonNode value = text.matches("'.*'")
                ? TextNode.valueOf(text.substring(1, text.length() - 1))
                : Json.parseWhole(text.getBytes(UTF_8));
        return _ -> Optional.of(value);
    }

    private static boolean compares(JsonNode one, String sign, JsonNode other) {
        int order = one.isNumber() && other.isNumber()
                ? one.decimalValue().compareTo(other.decimalValue())
                : one.asText().compareTo(other.asText());
        return one.getNodeType() == other.getNodeType()
                && switch (sign) {
                    case "==" -> order == 0;
                    case "!=" -> order != 0;
                    case "<" -> order < 0;
                    case "<=" -> order <= 0;
                    case ">" -> order > 0;
                    case ">=" -> order >= 0;
                    default -> false;
                };
    }
}
