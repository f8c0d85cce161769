package io.etcdsnapshot.database;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.database.bolt.Slice;
import io.etcdsnapshot.database.bolt.Window;
import java.util.Comparator;
import java.util.Optional;

/**
 * Where an API server keeps its objects in etcd, which is its {@code --etcd-prefix}. The key of the {@code kube-system}
 * Namespace gives it away.
 *
 * @param text ends in a slash
 */
public record KeyPrefix(String text) {
    public static final KeyPrefix USUAL = new KeyPrefix("/registry/");

    /** Of several in one database, the first is the cluster's. A longer one may be that of some object in a namespace named so. */
    public static final Comparator<KeyPrefix> LIKELIEST_FIRST = comparing((KeyPrefix prefix) -> !prefix.equals(USUAL))
            .thenComparingInt(prefix -> prefix.text().length())
            .thenComparing(KeyPrefix::text);

    static final Key KUBE_SYSTEM = Key.of("/namespaces/kube-system");

    /** Empty unless this is where some API server would keep {@code kube-system}. */
    public static Optional<KeyPrefix> ofKubeSystem(Key key) {
        return isLandmark(key)
                ? key.text().map(text -> new KeyPrefix(text.substring(0, text.length() - KUBE_SYSTEM.length() + 1)))
                : Optional.empty();
    }

    /** The keys that {@link #in} needs. */
    public static boolean isLandmark(Key key) {
        return key.endsWith(KUBE_SYSTEM);
    }

    /** The cluster's, if there is one. Under the usual prefix the key is proof enough, even if its value is damaged. */
    public static Optional<KeyPrefix> in(KeySpace keys) {
        if (keys.has(USUAL.kubeSystem())) {
            return Optional.of(USUAL);
        }
        return keys.sorted(KeyPrefix::isLandmark).stream()
                .flatMap(entry -> ofKubeSystem(entry.key()).filter(prefix -> prefix.isProvedBy(entry)).stream())
                .min(LIKELIEST_FIRST);
    }

    private boolean isProvedBy(Entry kubeSystem) {
        return Entry.reading(() -> KubeSystem.of(this, Slice.of(kubeSystem.value(Window.SIZE))))
                .isPresent();
    }

    public Key kubeSystem() {
        return key(KUBE_SYSTEM.toString().substring(1));
    }

    public Key key(String path) {
        return Key.of(text + path);
    }

    /** What follows the prefix. Empty for a key that lies elsewhere, or is not text. */
    public Optional<String> pathOf(Key key) {
        return key.text().filter(whole -> whole.startsWith(text)).map(whole -> whole.substring(text.length()));
    }
}
