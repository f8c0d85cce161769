package io.etcdsnapshot.recover.rule;

import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.StoredObject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A snapshot's objects, for many threads to look up. */
public final class Past {
    private final ClusterState snapshot;
    private final Map<Kind, Map<String, List<Subject>>> byNamespace = new HashMap<>();

    public Past(ClusterState snapshot) {
        this.snapshot = snapshot;
    }

    /** The key must be an object's. */
    public synchronized Subject subjectAt(Key stored) {
        ObjectKey key = snapshot.objectAt(stored).orElseThrow();
        return new Subject(snapshot.kinds().of(key), key);
    }

    public synchronized boolean has(Subject subject) {
        return snapshot.has(subject.key());
    }

    public synchronized Optional<Reading> read(Subject subject) {
        return snapshot.find(subject.key());
    }

    /** Empty also if it cannot be read. */
    public synchronized Optional<JsonNode> objectOf(Subject subject) {
        return snapshot.readable(subject.key()).map(StoredObject::tree);
    }

    synchronized List<Subject> all(String builtIn, String namespace) {
        return byNamespace
                .computeIfAbsent(
                        BuiltInKinds.named(builtIn),
                        kind -> snapshot.keys().sorted(kind.keysUnder(snapshot.prefix())).stream()
                                .flatMap(entry -> snapshot.objectAt(entry.key()).stream())
                                .map(key -> new Subject(kind, key))
                                .collect(groupingBy(Subject::namespace)))
                .getOrDefault(namespace, List.of());
    }

    /** Empty if the cluster did not know that kind. */
    synchronized Optional<Subject> subjectOf(String apiVersion, String kind, String namespace, String name) {
        return snapshot.kinds().of(apiVersion, kind).map(known -> Subject.of(known, namespace, name));
    }

    /** What one of an object's ownerReferences means. */
    public Optional<Subject> ownerOf(Subject subject, JsonNode reference) {
        return subjectOf(
                reference.path("apiVersion").asText(),
                reference.path("kind").asText(),
                subject.namespace(),
                reference.path("name").asText());
    }

    public List<Subject> ownersOf(Subject subject, JsonNode object) {
        return object.at("/metadata/ownerReferences")
                .valueStream()
                .flatMap(reference -> ownerOf(subject, reference).stream())
                .toList();
    }

    /** The owner that would make it again. */
    public Optional<Subject> controllerOf(Subject subject, JsonNode object) {
        return object.at("/metadata/ownerReferences")
                .valueStream()
                .filter(reference -> reference.path("controller").asBoolean())
                .findFirst()
                .flatMap(reference -> ownerOf(subject, reference));
    }
}
