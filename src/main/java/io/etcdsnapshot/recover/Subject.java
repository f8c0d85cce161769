package io.etcdsnapshot.recover;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.Kinds;
import io.etcdsnapshot.kube.object.ObjectKey;
import java.util.Optional;

/** An object that a recovery is about. */
public record Subject(Kind kind, ObjectKey key) {
    static Subject of(String builtIn, String namespace, String name) {
        Kind kind = BuiltInKinds.named(builtIn);
        return new Subject(kind, kind.keyOf(namespace, name));
    }

    static Subject at(Key stored, ClusterState snapshot) {
        ObjectKey key = snapshot.objectAt(stored).orElseThrow();
        return new Subject(snapshot.kinds().of(key), key);
    }

    /** Its owner by this reference, if the cluster knew that kind. */
    Optional<Subject> owner(JsonNode reference, Kinds kinds) {
        return kinds.of(
                        reference.path("apiVersion").asText(),
                        reference.path("kind").asText())
                .map(owners -> new Subject(
                        owners,
                        owners.keyOf(key.namespace(), reference.path("name").asText())));
    }

    /** As in {@code kubectl get -o name}. */
    @Override
    public String toString() {
        return kind.qualified() + "/" + key.name();
    }
}
