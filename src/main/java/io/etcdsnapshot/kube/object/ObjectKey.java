package io.etcdsnapshot.kube.object;

import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeyPrefix;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Where an API server keeps an object in etcd, below its {@link KeyPrefix}.
 *
 * @param directory of its kind, such as {@code pods}, {@code services/specs} or {@code example.com/widgets}
 * @param namespace empty if its kind has none
 */
public record ObjectKey(String directory, String namespace, String name) {
    /** An API server keeps its own notes in these. */
    private static final Set<String> NO_OBJECTS = Set.of("ranges", "masterleases", "peerserverleases");

    /** Empty for a key that is no object's. */
    public static Optional<ObjectKey> of(KeyPrefix prefix, Key key) {
        List<String> parts = List.of(prefix.pathOf(key).orElse("").split("/", -1));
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

    /** Whether it is one of the API server's own notes. */
    static boolean isNote(KeyPrefix prefix, Key key) {
        return NO_OBJECTS.stream().anyMatch(directory -> key.startsWith(prefix.key(directory + "/")));
    }

    /** True of the keys of the objects that pass a test. */
    public static Predicate<Key> where(KeyPrefix prefix, Predicate<ObjectKey> test) {
        return key -> of(prefix, key).filter(test).isPresent();
    }

    public String path() {
        return directory + "/" + (namespace.isEmpty() ? "" : namespace + "/") + name;
    }

    public Key under(KeyPrefix prefix) {
        return prefix.key(path());
    }
}
