package io.etcdsnapshot.inspect;

import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.kube.object.Heartbeats;
import io.etcdsnapshot.kube.object.LabelSelector;
import io.etcdsnapshot.kube.object.ObjectKey;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The keys whose changes are wanted.
 *
 * @param selection absent if no kind or key was named; the namespace and the labels then narrow everything
 */
public record ChangeScope(
        Optional<Selection> selection, Optional<String> namespace, LabelSelector labels, Comparison comparison) {
    public boolean mayHold(Key key) {
        return selection.map(named -> named.mayHold(key)).orElse(true);
    }

    public boolean isByName() {
        return selection.filter(Selection::isByName).isPresent();
    }

    Optional<ObjectSelection> objects() {
        return selection.filter(ObjectSelection.class::isInstance).map(ObjectSelection.class::cast);
    }

    /**
     * The labels aside.
     *
     * @param terms those of its {@link #objects}
     * @param ofKubernetes false for a plain etcd, in which no key is a heartbeat
     */
    Predicate<Key> keysUnder(KeyPrefix prefix, List<ObjectSelection.Resolved> terms, boolean ofKubernetes) {
        if (selection.isEmpty()) {
            return key -> (comparison.full() || !ofKubernetes || !Heartbeats.isHeartbeatKey(prefix, key))
                    && isInTheNamespace(prefix, key);
        }
        return objects().isPresent() ? ObjectSelection.Resolved.anyOf(prefix, terms) : this::mayHold;
    }

    /** A namespace is in itself. */
    private boolean isInTheNamespace(KeyPrefix prefix, Key key) {
        return namespace.isEmpty()
                || ObjectKey.of(prefix, key)
                        .map(object -> object.directory().equals("namespaces") ? object.name() : object.namespace())
                        .equals(namespace);
    }
}
