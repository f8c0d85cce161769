package io.etcdsnapshot.serve;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeyIndex;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.Kinds;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.Schema;
import io.etcdsnapshot.kube.object.StoredObject;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** A snapshot's objects, for many requests at once. */
public final class ServedCluster {
    private final ClusterState state;
    private final long revision;
    private final KeyIndex index;
    private final Consumer<Reading> observer;

    /** Of a state that was opened to be served. The observer is shown each object that some answer lacks in whole or in part. */
    public ServedCluster(ClusterState state, Consumer<Reading> observer) {
        state.requireKubernetes();
        this.state = state;
        this.revision = state.snapshot().head().revision();
        this.index = state.ordered();
        this.observer = observer;
    }

    Instant time() {
        return state.snapshot().time();
    }

    long revision() {
        return revision;
    }

    List<Resource> resources() {
        return Stream.concat(
                        state.kinds()
                                .all()
                                .flatMap(kind ->
                                        versionsOf(kind).map(version -> new Resource(kind, kind.group(), version))),
                        Stream.of(new Resource(BuiltInKinds.named("Event"), NewerEvents.GROUP, "v1")))
                .toList();
    }

    /** A client takes an object only in a version that it was told of, so an alpha or beta one is added if the objects are in it. */
    private Stream<String> versionsOf(Kind kind) {
        if (!kind.isBuiltIn()) {
            return kind.versions().stream().map(Kind.DefinedVersion::name);
        }
        Stream<String> stored = some(kind, 1)
                .filter(StoredObject.class::isInstance)
                .map(reading -> ((StoredObject) reading).apiVersion())
                .filter(apiVersion -> Schema.builtIn().knows(apiVersion, kind.name()))
                .map(Kinds::versionOf);
        return Stream.concat(stored, BuiltInKinds.stableVersionsOf(kind)).distinct();
    }

    /** The kinds that have objects, and that no client can ask for, since nothing tells their names and versions. */
    public List<String> unservedKinds() {
        var unserved = new ArrayList<String>();
        for (Key key = index.keys().ceiling(state.prefix().key(""));
                key != null && key.startsWith(state.prefix().key("")); ) {
            Optional<ObjectKey> object = state.objectAt(key);
            object.map(state.kinds()::of)
                    .filter(kind -> versionsOf(kind).findAny().isEmpty())
                    .ifPresent(kind -> unserved.add(kind.resource()));
            // The character after the slash leads past a whole directory.
            key = object.isPresent()
                    ? index.keys().ceiling(state.prefix().key(object.get().directory() + "0"))
                    : index.keys().higher(key);
        }
        return unserved;
    }

    /** The first few of a kind's objects. */
    Stream<Reading> some(Kind kind, int most) {
        return keys(kind, "", "").limit(most).map(reader(true));
    }

    /** Why the Secrets cannot be read, if the first of them cannot. */
    public Optional<Failure> troubleWithSecrets() {
        return some(BuiltInKinds.named("Secret"), 1)
                .filter(Reading.Unreadable.class::isInstance)
                .map(value -> ((Reading.Unreadable) value).failure())
                .findFirst();
    }

    boolean has(ObjectKey key) {
        return index.keys().contains(key.under(state.prefix()));
    }

    /**
     * In etcd's order.
     *
     * @param namespace empty for all
     * @param after the path of the last key that is not wanted, or empty
     */
    Stream<ObjectKey> keys(Kind kind, String namespace, String after) {
        Key start = state.prefix().key(kind.directory() + "/" + (namespace.isEmpty() ? "" : namespace + "/"));
        return index
                .keys()
                .tailSet(Collections.max(List.of(start, state.prefix().key(after))), false)
                .stream()
                .takeWhile(key -> key.startsWith(start))
                .map(state::objectAt)
                .filter(Optional::isPresent)
                .map(Optional::get);
    }

    /** For one thread, and for keys that it has. */
    Function<ObjectKey, Reading> reader(boolean forRows) {
        Function<Key, Entry> entries = index.reader();
        return entries.<ObjectKey>compose(key -> key.under(state.prefix()))
                .andThen(forRows ? state::readForARow : state::read);
    }

    void noteLack(Reading reading) {
        observer.accept(reading);
    }
}
