package io.etcdsnapshot.kube.object;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Failure;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kinds of one cluster. Its definitions are read only once a built-in kind will not do. */
public final class Kinds {
    /** Hands over each CustomResourceDefinition in turn, since together they can be large. */
    @FunctionalInterface
    public interface Definitions {
        void forEach(Consumer<Reading> visitor);
    }

    private final Definitions definitions;
    private @Nullable SortedMap<String, Kind> custom;

    public Kinds(Definitions definitions) {
        this.definitions = definitions;
    }

    public static String groupOf(String apiVersion) {
        return apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
    }

    public static String versionOf(String apiVersion) {
        return apiVersion.substring(apiVersion.indexOf('/') + 1);
    }

    /** An object can outlive its definition, or be of a kind that is newer than we are. */
    public Kind of(ObjectKey key) {
        return BuiltInKinds.in(key.directory())
                .or(() -> Optional.ofNullable(custom().get(key.directory())))
                .orElseGet(() -> Kind.guessed(key));
    }

    /** The kind that an owner reference means. */
    public Optional<Kind> of(String apiVersion, String name) {
        String group = groupOf(apiVersion);
        return matching(kind -> kind.group().equals(group) && kind.name().equals(name)).stream()
                .findFirst();
    }

    /** The kind that kubectl would take the word for, or the kinds of that category. Empty if there is none. */
    public List<Kind> called(String word) {
        List<Kind> kinds = matching(kind -> kind.isCalled(word));
        if (kinds.size() > 1) {
            throw Failure.usage(
                    word + " could mean " + kinds.stream().map(Kind::resource).collect(joining(" or ")),
                    "name the one that you want");
        }
        return kinds.isEmpty() ? matching(kind -> kind.categories().contains(word)) : kinds;
    }

    /** Whether some are known only by their plural, since their definition could not be read. */
    public boolean hasUnreadDefinitions() {
        return custom().values().stream().anyMatch(kind -> kind.source() == Kind.Source.KEY);
    }

    /** The built-in ones, and those of the definitions. */
    public Stream<Kind> all() {
        return Stream.concat(BuiltInKinds.all().stream(), custom().values().stream());
    }

    /** The names that a mistyped word may have been meant for. */
    public List<String> names() {
        return all().flatMap(kind -> Stream.of(kind.plural(), kind.singular())).toList();
    }

    private List<Kind> matching(Predicate<Kind> test) {
        List<Kind> builtIn = BuiltInKinds.all().stream().filter(test).toList();
        return builtIn.isEmpty() ? custom().values().stream().filter(test).toList() : builtIn;
    }

    private synchronized SortedMap<String, Kind> custom() {
        if (custom == null) {
            var found = new TreeMap<String, Kind>();
            definitions.forEach(reading -> kindIn(reading).ifPresent(kind -> found.put(kind.directory(), kind)));
            custom = found;
        }
        return custom;
    }

    /** A definition that cannot be read still has its name, which is the plural and the group. */
    private static Optional<Kind> kindIn(Reading definition) {
        return switch (definition) {
            case StoredObject object -> Optional.of(Kind.defined(object.tree()));
            case Reading.Unreadable unreadable ->
                unreadable
                        .key()
                        .text()
                        .map(key -> key.substring(key.lastIndexOf('/') + 1).split("\\.", 2))
                        .filter(parts -> parts.length == 2)
                        .map(parts -> Kind.guessed(new ObjectKey(parts[1] + "/" + parts[0], "any", "any")));
        };
    }
}
