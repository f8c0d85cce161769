package io.etcdsnapshot.kube.object;

import io.etcdsnapshot.database.Key;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Where an API server keeps an object in etcd.
 *
 * @param directory of its kind, such as {@code pods}, {@code services/specs} or {@code example.com/widgets}
 * @param namespace empty if its kind has none
 */
public record ObjectKey(String directory, String namespace, String name) {
    private static final String ROOT = "/registry/";

    /** What the key of every object starts with. */
    public static final Key PREFIX = Key.of(ROOT);

    /** An API server keeps its own notes in these. */
    private static final Set<String> NO_OBJECTS = Set.of("ranges", "masterleases", "peerserverleases");

    /** Empty for a key that is no object's. */
    public static Optional<ObjectKey> of(Key key) {
        String text = key.text().orElse("");
        if (!text.startsWith(ROOT)) {
            return Optional.empty();
        }
        List<String> parts = List.of(text.substring(ROOT.length()).split("/", -1));
        String first = parts.getFirst();
        // Only a group has a dot in its name.
        int depth = first.contains(".") || first.equals("services") ? 2 : 1;
        int rest = parts.size() - depth;
        if (rest < 1 || rest > 2 || parts.contains("") || NO_OBJECTS.contains(first)) {
            return Optional.empty();
        }
        return Optional.of(new ObjectKey(
                depth == 1 ? first : first + "/" + parts.get(1), rest == 2 ? parts.get(depth) : "", parts.getLast()));
    }

    /** True of the keys of the objects that pass a test. */
    public static Predicate<Key> where(Predicate<ObjectKey> test) {
        return key -> of(key).filter(test).isPresent();
    }

    public Key key() {
        return Key.of(ROOT + directory + "/" + (namespace.isEmpty() ? "" : namespace + "/") + name);
    }

    /** What the keys of one kind start with. */
    public static Key prefixOf(Kind kind) {
        return Key.of(ROOT + kind.directory() + "/");
    }
}
