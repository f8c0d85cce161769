package io.etcdsnapshot.inspect;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.kube.object.UnknownField;
import java.util.List;
import java.util.stream.Stream;

/**
 * Tells whether two values of one key mean the same. Their bytes will not do: each write encrypts afresh.
 *
 * @param full whether status and bookkeeping count too
 */
public record Comparison(boolean full) {
    /** The part of an object that counts. */
    public ObjectNode formOf(StoredObject object) {
        return full ? object.tree() : Bookkeeping.without(object.tree());
    }

    /** The paths that differ, such as {@code spec.replicas}. */
    List<String> differences(StoredObject one, StoredObject other) {
        List<String> paths = Bookkeeping.differences(formOf(one), formOf(other));
        return unknownOf(one).equals(unknownOf(other))
                ? paths
                : Stream.concat(paths.stream(), Stream.of("(unknown fields)")).toList();
    }

    private List<UnknownField> unknownOf(StoredObject object) {
        return object.unknown().stream()
                .filter(field -> full || !field.path().matches("(status|metadata\\.managedFields)(\\..*)?"))
                .toList();
    }
}
