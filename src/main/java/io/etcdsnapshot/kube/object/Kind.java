package io.etcdsnapshot.kube.object;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeyPrefix;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * One of the kinds of object that a cluster stores.
 *
 * @param group empty for the core group
 * @param name such as {@code Deployment}
 * @param directory as in an {@link ObjectKey}
 * @param versions those of a custom resource in which it can be shown, the preferred one first
 * @param converted whether only a webhook can turn an object from one of those into another
 */
public record Kind(
        String group,
        String name,
        String plural,
        String singular,
        List<String> shortNames,
        List<String> categories,
        boolean namespaced,
        String directory,
        Source source,
        List<DefinedVersion> versions,
        boolean converted) {
    /** What a definition says of one of its versions. */
    public record DefinedVersion(
            String name, boolean isStored, JsonNode printerColumns, JsonNode selectableFields, Defaults defaults) {}

    /** How we know of it. */
    public enum Source {
        BUILT_IN,
        DEFINITION,
        /** Only by the keys of its objects. */
        KEY
    }

    public static Kind defined(JsonNode definition) {
        JsonNode spec = definition.path("spec");
        JsonNode names = spec.path("names");
        String group = spec.path("group").asText();
        // The API server does not grant a name that another definition has.
        JsonNode granted =
                definition.at("/status/acceptedNames").isObject() ? definition.at("/status/acceptedNames") : names;
        String name = names.path("kind").asText();
        String plural = names.path("plural").asText();
        boolean converted = spec.path("conversion").path("strategy").asText().equals("Webhook");
        return new Kind(
                group,
                name,
                plural,
                granted.path("singular").asText(plural),
                granted.path("shortNames").valueStream().map(JsonNode::asText).toList(),
                names.path("categories").valueStream().map(JsonNode::asText).toList(),
                spec.path("scope").asText().equals("Namespaced"),
                group + "/" + plural,
                Source.DEFINITION,
                spec.path("versions")
                        .valueStream()
                        .filter(version -> converted || version.path("served").asBoolean())
                        .map(version -> new DefinedVersion(
                                version.path("name").asText(),
                                version.path("storage").asBoolean(),
                                version.path("additionalPrinterColumns"),
                                version.path("selectableFields"),
                                Defaults.in(version.at("/schema/openAPIV3Schema"))))
                        .sorted(comparing(DefinedVersion::name, Versions.PREFERRED_FIRST))
                        .toList(),
                converted);
    }

    static Kind guessed(ObjectKey key) {
        int slash = key.directory().indexOf('/');
        String plural = key.directory().substring(slash + 1);
        return new Kind(
                key.directory().substring(0, Math.max(0, slash)),
                plural,
                plural,
                plural,
                List.of(),
                List.of(),
                !key.namespace().isEmpty(),
                key.directory(),
                Source.KEY,
                List.of(),
                false);
    }

    /** That in which kubectl would show a custom resource. It is empty where the stored one has to do. */
    public String version() {
        return converted || versions.isEmpty() ? "" : versions.getFirst().name();
    }

    /** An empty name stands for the one in which objects are stored. */
    public Optional<DefinedVersion> definedVersion(String wanted) {
        return versions.stream()
                .filter(version ->
                        wanted.isEmpty() ? version.isStored() : version.name().equals(wanted))
                .findFirst();
    }

    public boolean isBuiltIn() {
        return source == Source.BUILT_IN;
    }

    /** Empty for any other, since a custom kind may have the name of a built-in one. */
    public String builtInName() {
        return isBuiltIn() ? name : "";
    }

    /** Whether it is the built-in kind of one of these names. */
    public boolean is(String... names) {
        return isBuiltIn() && List.of(names).contains(name);
    }

    /** As kubectl takes it: in any case, and with its group, or a version and its group, behind a dot. */
    public boolean isCalled(String word) {
        String[] parts = word.toLowerCase(Locale.ROOT).split("\\.", 2);
        String qualifier = parts.length == 1 ? "" : parts[1].replaceFirst("^v\\d+((alpha|beta)\\d+)?(\\.|$)", "");
        boolean inGroup = parts.length == 1
                || parts[1].equals(group)
                || qualifier.equals(group)
                || group.startsWith(qualifier + ".")
                || (is("Event") && qualifier.equals("events.k8s.io"));
        return inGroup
                && (parts[0].equals(plural)
                        || parts[0].equals(singular)
                        || parts[0].equalsIgnoreCase(name)
                        || shortNames.contains(parts[0]));
    }

    /** As in {@code kubectl get -o name}: {@code deployment.apps}. */
    public String qualified() {
        return name.toLowerCase(Locale.ROOT) + (group.isEmpty() ? "" : "." + group);
    }

    /** The name of its CustomResourceDefinition, if it has one. */
    public String resource() {
        return plural + (group.isEmpty() ? "" : "." + group);
    }

    /** True of the keys in its directory. */
    public Predicate<Key> keysUnder(KeyPrefix prefix) {
        Key start = prefix.key(directory + "/");
        return key -> key.startsWith(start);
    }

    /** As above while the prefix is unknown, and so true of a few other keys too. */
    public Predicate<Key> keysUnderAnyPrefix() {
        String part = "/" + directory + "/";
        return key -> new String(key.bytes(), ISO_8859_1).contains(part);
    }

    public ObjectKey keyOf(String namespace, String object) {
        return new ObjectKey(directory, namespaced ? namespace : "", object);
    }
}
