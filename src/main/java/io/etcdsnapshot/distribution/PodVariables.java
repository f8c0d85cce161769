package io.etcdsnapshot.distribution;

import io.etcdsnapshot.text.Yaml;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A container's {@code env}, and the kubelet's way of putting it in place of {@code $(NAME)}. */
final class PodVariables {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\$|\\$\\(([^)]*)\\)");

    /** @param unknown the variables whose values we cannot tell. Each has left a placeholder in the text. */
    record Value(String text, List<String> unknown) {
        static Value of(String text) {
            return new Value(text, List.of());
        }

        static Value unknown(String variable) {
            return new Value("<value of " + variable + ">", List.of(variable));
        }
    }

    private final Map<String, Value> values = new HashMap<>();

    PodVariables(Yaml pod, Yaml container, Supplier<Optional<String>> nodeName) {
        // A variable sees only those above it.
        for (Yaml variable : container.get("env").items()) {
            String name = variable.get("name").text();
            Yaml source = variable.get("valueFrom");
            values.put(
                    name,
                    source.isCollection()
                            ? field(source.get("fieldRef").get("fieldPath").text(), pod, nodeName)
                                    .map(Value::of)
                                    .orElse(Value.unknown(name))
                            : expand(variable.get("value").text()));
        }
    }

    /** The pod's addresses are not among these: only the kubelet knows which of the node's it has chosen. */
    private static Optional<String> field(String path, Yaml pod, Supplier<Optional<String>> nodeName) {
        Yaml metadata = pod.get("metadata");
        return switch (path) {
            case "spec.nodeName" -> nodeName.get();
            case "metadata.name" ->
                nodeName.get().map(node -> metadata.get("name").text() + "-" + node);
            case "metadata.namespace" -> text(metadata.get("namespace")).or(() -> Optional.of("default"));
            default -> {
                Matcher entry = Pattern.compile("metadata\\.(labels|annotations)\\['(.*)']")
                        .matcher(path);
                yield entry.matches() ? text(metadata.get(entry.group(1)).get(entry.group(2))) : Optional.empty();
            }
        };
    }

    private static Optional<String> text(Yaml value) {
        return Optional.of(value.text()).filter(text -> !text.isEmpty());
    }

    Optional<Value> get(String name) {
        return Optional.ofNullable(values.get(name));
    }

    Value expand(String text) {
        var unknown = new ArrayList<String>();
        String expanded = REFERENCE.matcher(text).replaceAll(reference -> {
            String name = reference.group(1);
            Value value = name == null ? Value.of("$") : get(name).orElse(Value.unknown(name));
            unknown.addAll(value.unknown());
            return Matcher.quoteReplacement(value.text());
        });
        return new Value(expanded, unknown.stream().distinct().toList());
    }
}
