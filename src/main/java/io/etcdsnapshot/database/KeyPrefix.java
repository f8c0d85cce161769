package io.etcdsnapshot.database;

import static java.util.Comparator.comparing;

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
        return key.endsWith(KUBE_SYSTEM)
                ? key.text().map(text -> new KeyPrefix(text.substring(0, text.length() - KUBE_SYSTEM.length() + 1)))
                : Optional.empty();
    }

    public Key kubeSystem() {
        return Key.of(text + KUBE_SYSTEM.toString().substring(1));
    }
}
