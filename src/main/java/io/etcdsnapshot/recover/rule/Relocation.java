package io.etcdsnapshot.recover.rule;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.SecretValues;
import io.etcdsnapshot.text.Json;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Turns the objects of one namespace into those of a copy of it. */
public record Relocation(String from, String to) {
    private static final String NAME_LABEL = "kubernetes.io/metadata.name";
    private static final Pattern NAMES_A_NAMESPACE =
            Pattern.compile("(?i).*namespaces?|-n|matchNames|" + Pattern.quote(NAME_LABEL));
    private static final Pattern MEANS_NO_NAMESPACE = Pattern.compile(
            "name|.*Name|.*/release-name|serviceAccount|image|labels|selector|podSelector|labelSelector|managedFields|status");
    private static final String END_OF_NAME = "(?![\\w-]|\\.\\w)";

    /** Where the copy of an object lies. Any other stays where it is. */
    public Subject copyOf(Subject subject) {
        return moved(subject, from, to);
    }

    Subject originalOf(Subject copy) {
        return moved(copy, to, from);
    }

    boolean isACopy(Subject subject) {
        return subject.home().equals(to);
    }

    private static Subject moved(Subject subject, String from, String to) {
        if (!subject.home().equals(from)) {
            return subject;
        }
        return Subject.of(subject.kind(), to, subject.kind().is("Namespace") ? to : subject.name());
    }

    /** @param services the names of those in the namespace, since {@code db.shop} could as well be a host or a file */
    ObjectNode mended(Kind kind, ObjectNode original, Set<String> services) {
        ObjectNode copy = original.deepCopy();
        Json.remove(copy, "/metadata", List.of("uid"));
        Bookkeeping.removeAnnotations(copy, List.of(Bookkeeping.LAST_APPLIED));
        Deployers.untrack(copy);
        Rules.of(kind).detach(copy);
        mend(kind, copy, services);
        // Its name may look like an address.
        FreshCopy.carryOver(original, copy, "/metadata", "name");
        if (kind.is("Namespace")) {
            copy.withObjectProperty("metadata").put("name", to);
            renameIn(copy.at("/metadata/labels"));
        }
        return copy;
    }

    /** Before Kubernetes labelled each namespace with its name, people did that themselves. */
    private void renameIn(JsonNode labels) {
        if (labels instanceof ObjectNode object && object.path("name").asText().equals(from)) {
            object.put("name", to);
        }
    }

    /** The paths of the values that still have the old name as a word, and are not known to mean something else by it. */
    List<String> mentionsIn(Kind kind, JsonNode copy) {
        var paths = new ArrayList<String>();
        var word = Pattern.compile("(?<![\\w-])" + Pattern.quote(from) + "(?![\\w-])");
        findMentions("", copy, (path, value) -> {
            Optional<String> text = (kind.is("Secret") && path.startsWith("data."))
                    ? SecretValues.textOf(value)
                    : Optional.of(value.asText());
            text.filter(word.asPredicate()).ifPresent(_ -> paths.add(path));
        });
        return paths;
    }

    private static void findMentions(String path, JsonNode value, BiConsumer<String, JsonNode> visitor) {
        if (value.isTextual()) {
            visitor.accept(path, value);
        } else if (value.isArray()) {
            IntStream.range(0, value.size()).forEach(i -> findMentions(path + "[" + i + "]", value.get(i), visitor));
        }
        value.propertyStream()
                .filter(field -> !MEANS_NO_NAMESPACE.matcher(field.getKey()).matches())
                .forEach(field ->
                        findMentions((path.isEmpty() ? "" : path + ".") + field.getKey(), field.getValue(), visitor));
    }

    private void mend(Kind kind, ObjectNode copy, Set<String> services) {
        copy.findValues("namespaceSelector").forEach(selector -> renameIn(selector.path("matchLabels")));
        var mending = new Mending(this, services);
        if (kind.is("Secret") && copy.remove("data") instanceof ObjectNode data) {
            mending.mend("", copy);
            data.properties().forEach(value -> value.setValue(mending.ofEncoded(value.getKey(), value.getValue())));
            copy.set("data", data);
        } else {
            mending.mend("", copy);
        }
    }

    private static final class Mending {
        private final String from;
        private final String to;
        private final Set<String> services;
        private final Pattern inText;
        private final Pattern shortAddress;

        Mending(Relocation relocation, Set<String> services) {
            this.from = relocation.from();
            this.to = relocation.to();
            this.services = services;
            String old = Pattern.quote(from);
            this.inText = Pattern.compile("(?:(\\.|(?<![\\w-]))" + old
                    + "(?=\\.svc\\b))|(?:(system:serviceaccounts?:|/namespaces/|\\b(?:kubectl|helm)\\b[^\\n;|&]{0,200}? -n[ =]|(?i:namespace)[\"']?[ \\t]{0,8}[=: ][ \\t]{0,8}[\"']?)"
                    + old + END_OF_NAME + ")");
            this.shortAddress = Pattern.compile("(?<!\\w|\\w-)(\\w[\\w-]*+)\\." + old + END_OF_NAME);
        }

        /** The name is that of the field which has the value. */
        JsonNode mend(String name, JsonNode value) {
            if (name.equals("image") || name.equals("nodeSelector")) {
                return value;
            } else if (value instanceof ObjectNode object) {
                // A variable and a selector's expression have their names beside their values.
                String called = object.path("name").asText(object.path("key").asText());
                object.properties()
                        .forEach(field -> field.setValue(
                                mend(field.getKey().matches("values?") ? called : field.getKey(), field.getValue())));
            } else if (value instanceof ArrayNode items) {
                // In a command, a value follows its flag.
                IntStream.range(0, items.size())
                        .forEach(i -> items.set(
                                i,
                                mend(
                                        items.path(i - 1).asText().startsWith("-")
                                                ? items.get(i - 1).asText()
                                                : name,
                                        items.get(i))));
            } else if (value.isTextual()) {
                return TextNode.valueOf(ofText(name, value.asText()));
            }
            return value;
        }

        JsonNode ofEncoded(String name, JsonNode value) {
            return SecretValues.textOf(value)
                    .flatMap(text -> Optional.of(ofText(name, text)).filter(not(text::equals)))
                    .<JsonNode>map(text -> TextNode.valueOf(Base64.getEncoder().encodeToString(text.getBytes(UTF_8))))
                    .orElse(value);
        }

        private String ofText(String name, String text) {
            if (!text.contains(from)) {
                return text;
            } else if (text.equals(from)) {
                return NAMES_A_NAMESPACE.matcher(name).matches() ? to : text;
            }
            return shortAddress
                    .matcher(inText.matcher(text).replaceAll("$1$2" + to))
                    .replaceAll(found -> services.contains(found.group(1)) ? "$1." + to : "$0");
        }
    }
}
