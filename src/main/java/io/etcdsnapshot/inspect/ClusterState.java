package io.etcdsnapshot.inspect;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Indexing;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeyIndex;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.database.KeySpace;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.Keyring;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.Kinds;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.object.ObjectReader;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.kube.object.Undecodable;
import io.etcdsnapshot.read.OpenSnapshot;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** The objects of one open snapshot. Closing it closes that. */
public final class ClusterState implements AutoCloseable {
    static final Kind DEFINITION = BuiltInKinds.named("CustomResourceDefinition");

    private final OpenSnapshot snapshot;
    private final String name;
    private final KeyPrefix prefix;
    private final Optional<Entry> kubeSystem;
    private final KeySpace keys;
    private final KeyIndex ordered;
    private final Keyring keyring;
    private final ObjectReader reader;
    private final Kinds kinds;

    private ClusterState(OpenSnapshot snapshot, Indexing.Result found, KeySearch search) {
        KeySpace background = found.spaces().getLast();
        this.prefix = KeyPrefix.in(background).orElse(KeyPrefix.USUAL);
        this.kubeSystem = background.find(prefix.kubeSystem());
        this.snapshot = snapshot;
        this.name = snapshot.name();
        this.keys = found.spaces().getFirst();
        this.ordered = found.ordered();
        this.keyring = search.keyringOf(background, snapshot.keys());
        this.reader = new ObjectReader(keyring, prefix);
        this.kinds = new Kinds(visitor -> definitions(background).forEach(entry -> visitor.accept(read(entry))));
    }

    /** The first walk cannot know the prefix. It notes those under the usual one, since a search of every key would slow it. */
    private List<Entry> definitions(KeySpace background) {
        Predicate<Key> test = DEFINITION.keysUnder(prefix);
        return (prefix.equals(KeyPrefix.USUAL) ? background : KeySpace.of(snapshot.database(), test)).sorted(test);
    }

    /** Only the keys that are wanted can be found in it. */
    public static ClusterState of(
            Function<Consumer<Database>, OpenSnapshot> open, Predicate<Key> wanted, KeySearch search) {
        return of(open, wanted, _ -> false, search);
    }

    /** The keys that are to be ordered can be found in its {@link #ordered} index. */
    static ClusterState of(
            Function<Consumer<Database>, OpenSnapshot> open,
            Predicate<Key> wanted,
            Predicate<Key> ordered,
            KeySearch search) {
        Predicate<Key> definitions = DEFINITION.keysUnder(KeyPrefix.USUAL);
        var indexing = new Indexing(
                List.of(
                        wanted,
                        key -> definitions.test(key) || KeySearch.isBootstrap(key) || KeyPrefix.isLandmark(key)),
                ordered);
        OpenSnapshot snapshot = open.apply(indexing::begin);
        try {
            return new ClusterState(snapshot, indexing.of(snapshot.database()), search);
        } catch (RuntimeException e) {
            snapshot.close();
            throw e;
        }
    }

    public OpenSnapshot snapshot() {
        return snapshot;
    }

    public String name() {
        return name;
    }

    public KeySpace keys() {
        return keys;
    }

    /** It is empty unless the state was opened to be served. */
    public KeyIndex ordered() {
        return ordered;
    }

    /** The usual one if there is no cluster to tell it. */
    public KeyPrefix prefix() {
        return prefix;
    }

    /** Empty for a key that is no object's. */
    public Optional<ObjectKey> objectAt(Key key) {
        return ObjectKey.of(prefix, key);
    }

    public Kinds kinds() {
        return kinds;
    }

    boolean hasFoundKeys() {
        return keyring.hasFoundKeys();
    }

    /** A plain etcd may have keys under the usual prefix too, and no API server to give them a meaning. */
    public boolean isKubernetes() {
        return kubeSystem.isPresent();
    }

    /** The uid of its kube-system namespace. Empty if there is none, or none that can be read. */
    public String clusterId() {
        return kubeSystem.map(this::read).orElse(null) instanceof StoredObject namespace ? namespace.uid() : "";
    }

    /** For when a search by kind has found nothing, which says nothing of a snapshot whose objects we cannot see. */
    public void requireKubernetes() {
        if (!isKubernetes()) {
            throw Failure.of(
                    snapshot.name() + " has no kube-system namespace, so it is of no Kubernetes cluster",
                    "name a raw key, or use --prefix");
        }
    }

    /** Whether a value ought to be read as an object, whatever was asked for. */
    public boolean holdsAnObject(Entry entry) {
        return objectAt(entry.key()).isPresent() && (isKubernetes() || ObjectReader.isKubernetes(entry));
    }

    /** Whether its bytes must not be shown as they are, even for a raw key: they are an object's, and perhaps a Secret's. */
    public boolean mustBeDecoded(Entry entry) {
        return holdsAnObject(entry) || ObjectReader.isKubernetes(entry);
    }

    public Reading read(Entry entry) {
        return reader.read(entry, objectAt(entry.key()).map(kinds::of));
    }

    /** As {@link #read}, but sooner done, for a table's row. It may lack its managedFields. */
    public Reading readForARow(Entry entry) {
        return new ObjectReader(keyring, prefix, true)
                .read(entry, objectAt(entry.key()).map(kinds::of));
    }

    /** What is left of an encrypted value once it is decrypted. */
    public byte[] decrypted(Entry entry) throws Undecodable {
        return reader.decrypted(entry);
    }

    /** Whether it is a Secret, or lies where one would. */
    public boolean mayBeASecret(Entry entry) {
        return mustBeDecoded(entry)
                && (read(entry) instanceof StoredObject object
                        ? object.isSecret()
                        : StoredObject.isKeyOfASecret(entry.key(), objectAt(entry.key())));
    }

    public boolean has(ObjectKey key) {
        return keys.has(key.under(prefix));
    }

    public Optional<Reading> find(ObjectKey key) {
        return keys.find(key.under(prefix)).map(this::read);
    }

    /** Empty also if it cannot be read, so it is only for what is not itself to be shown or recovered. */
    public Optional<StoredObject> readable(ObjectKey key) {
        return find(key).filter(StoredObject.class::isInstance).map(StoredObject.class::cast);
    }

    @Override
    public void close() {
        snapshot.close();
    }
}
