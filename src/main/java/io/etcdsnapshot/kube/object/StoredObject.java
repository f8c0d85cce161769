package io.etcdsnapshot.kube.object;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * An object out of a snapshot.
 *
 * @param at empty if the key lies outside the cluster's prefix, or is no object's
 * @param tree as the API server would have served it. It is shared, so whoever would change it takes a copy.
 * @param storedVersion its {@code apiVersion} in etcd, which may not be the tree's
 * @param unknown the fields that the tree lacks
 */
public record StoredObject(
        Key key, Optional<ObjectKey> at, ObjectNode tree, String storedVersion, List<UnknownField> unknown)
        implements Reading {
    public StoredObject with(ObjectNode other) {
        return new StoredObject(key, at, other, storedVersion, unknown);
    }

    public String apiVersion() {
        return tree.path("apiVersion").asText();
    }

    public JsonNode metadata() {
        return tree.path("metadata");
    }

    public String uid() {
        return metadata().path("uid").asText();
    }

    public Map<String, String> labels() {
        return Json.strings(metadata().path("labels"));
    }

    /** Its key counts too, so that no damage to its type can give its values away, even under a prefix that is unknown. */
    public boolean isSecret() {
        return (apiVersion().equals("v1") && tree.path("kind").asText().equals("Secret")) || isKeyOfASecret(key, at);
    }

    public static boolean isKeyOfASecret(Key key, Optional<ObjectKey> at) {
        return at.map(known -> known.directory().equals("secrets"))
                .orElseGet(() -> key.toString().contains("/secrets/"));
    }

    /** Words for the fields that the tree lacks, to follow "it has". */
    public Optional<String> omission() {
        return omission(_ -> true);
    }

    /** As above, of some of them. */
    public Optional<String> omission(Predicate<UnknownField> which) {
        return Optional.of(unknown.stream().filter(which).toList())
                .filter(not(List::isEmpty))
                .map(fields -> Text.some(fields.stream()
                                .map(UnknownField::toString)
                                .distinct()
                                .toList()) + ", which the schema of Kubernetes "
                        + Schema.builtIn().release() + " lacks");
    }
}
