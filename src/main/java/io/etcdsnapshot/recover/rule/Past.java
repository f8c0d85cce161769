package io.etcdsnapshot.recover.rule;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.kube.object.Bookkeeping;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.StoredObject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A snapshot's objects, for many threads to look up. Those of one namespace may be seen as their copies in another. */
public final class Past {
    private final ClusterState snapshot;
    private final Map<Kind, Map<String, List<Subject>>> byNamespace = new HashMap<>();

    private final Map<Subject, Boolean> dyingHolders = new HashMap<>();
    private final Optional<Relocation> relocation;
    private final Set<String> movedServices;

    public Past(ClusterState snapshot) {
        this(snapshot, Optional.empty());
    }

    public Past(ClusterState snapshot, Optional<Relocation> relocation) {
        this.snapshot = snapshot;
        this.relocation = relocation;
        this.movedServices = relocation.stream()
                .flatMap(move -> all("Service", move.to()).stream())
                .map(Subject::name)
                .collect(toSet());
    }

    /** Empty unless it is a copy. */
    Optional<Subject> originalOf(Subject subject) {
        return relocation.filter(move -> move.isACopy(subject)).map(move -> move.originalOf(subject));
    }

    /** Where a copy still has its original's namespace as a word. */
    List<String> mentionsIn(Subject copy, JsonNode object) {
        return relocation.map(move -> move.mentionsIn(copy.kind(), object)).orElse(List.of());
    }

    /** The key must be an object's. */
    public synchronized Subject subjectAt(Key stored) {
        ObjectKey key = snapshot.objectAt(stored).orElseThrow();
        return new Subject(snapshot.kinds().of(key), key);
    }

    public synchronized boolean has(Subject subject) {
        return snapshot.has(originalOf(subject).orElse(subject).key());
    }

    public synchronized Optional<Reading> read(Subject subject) {
        Optional<Subject> original = originalOf(subject);
        return snapshot.find(original.orElse(subject).key())
                .map(reading -> original.isPresent() && reading instanceof StoredObject object
                        ? copyOf(subject, object)
                        : reading);
    }

    private StoredObject copyOf(Subject subject, StoredObject original) {
        ObjectNode tree = relocation.orElseThrow().mended(subject.kind(), original.tree(), movedServices);
        // An owner that has no namespace is not copied, and would make no second one.
        FreshCopy.removeItems(
                tree.path("metadata"),
                "ownerReferences",
                reference -> ownerOf(subject, reference)
                        .filter(owner -> owner.namespace().isEmpty())
                        .isPresent());
        return original.with(tree);
    }

    /** Whether it is there, and is not being deleted. */
    public boolean hasStaying(Subject subject) {
        return has(subject) && objectOf(subject).filter(Bookkeeping::isDying).isEmpty();
    }

    /** Whether its namespace or its definition is being deleted, so that it is about to be. */
    public synchronized boolean isDoomed(Subject subject) {
        return subject.holders().stream()
                .anyMatch(holder -> dyingHolders.computeIfAbsent(holder, _ -> has(holder) && !hasStaying(holder)));
    }

    public synchronized Optional<Entry> entryOf(Subject subject) {
        return snapshot.keys().find(subject.key().under(snapshot.prefix()));
    }

    /** For a value out of the journal, which this snapshot's keys and definitions help to read. */
    public synchronized Reading read(Entry entry) {
        return snapshot.read(entry);
    }

    /** Empty also if it cannot be read. */
    public Optional<StoredObject> storedAt(Subject subject) {
        return read(subject).filter(StoredObject.class::isInstance).map(StoredObject.class::cast);
    }

    /** As above. */
    public Optional<JsonNode> objectOf(Subject subject) {
        return storedAt(subject).map(StoredObject::tree);
    }

    public synchronized List<Subject> all(String builtIn, String namespace) {
        return byNamespace
                .computeIfAbsent(
                        BuiltInKinds.named(builtIn),
                        kind -> snapshot.keys().sorted(kind.keysUnder(snapshot.prefix())).stream()
                                .flatMap(entry -> snapshot.objectAt(entry.key()).stream())
                                .map(key -> new Subject(kind, key))
                                .filter(subject -> originalOf(subject).isEmpty())
                                .map(subject -> relocation
                                        .map(move -> move.copyOf(subject))
                                        .orElse(subject))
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
