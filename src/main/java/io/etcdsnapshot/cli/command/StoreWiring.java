package io.etcdsnapshot.cli.command;

import static java.util.Objects.requireNonNull;

import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.config.NamedStore;
import io.etcdsnapshot.config.RetentionSettings;
import io.etcdsnapshot.config.S3ConfigSecret;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.records.RecordedStore;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.RemoteStore;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.StoreFormat;
import io.etcdsnapshot.store.local.DirectoryStore;
import io.etcdsnapshot.store.local.JournalDirectory;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.store.local.Summaries;
import io.etcdsnapshot.store.s3.S3Settings;
import io.etcdsnapshot.store.s3.S3Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The part of {@link Wiring} that turns settings into stores, each with its terms and its retention. It owns their clients. */
final class StoreWiring implements AutoCloseable {
    private final Settings settings;
    private final Node node;
    private final Host host;
    private final Reporter reporter;
    private final Optional<Lazy<S3ConfigSecret>> secret;
    private final Map<StoreId, S3Store> buckets = new HashMap<>();
    private final Stores stores;
    private final JournalDirectory ownJournal;
    private final List<JournalFolder> journals = new ArrayList<>();

    StoreWiring(Settings settings, StoreChoice choice, Cluster cluster, Host host, Reporter reporter) {
        this.settings = settings;
        this.node = settings.node();
        this.host = host;
        this.reporter = reporter;
        this.secret = settings.s3()
                .flatMap(given -> given.secret()
                        .map(name -> new Lazy<>(
                                () -> S3ConfigSecret.read(
                                        cluster, settings.kubeconfig(), name, given.settings(), reporter),
                                _ -> {},
                                host.clock())));

        var remote = new ArrayList<RemoteStore>();
        var terms = new HashMap<StoreId, StoreFormat>();
        settings.s3().ifPresent(given -> {
            remote.add(bucket(
                    StoreId.S3,
                    () -> secret.map(Lazy::get).map(S3ConfigSecret::settings).orElse(given.settings())));
            terms.put(StoreId.S3, given.terms());
        });
        // The journal looks after the room on its own disk, and may use the last of it to seal what it has.
        this.ownJournal = new JournalDirectory(
                StoreId.LOCAL,
                settings.journalDir(),
                Optional.empty(),
                new Headroom(Optional.of(0L)),
                node.name(),
                host.clock(),
                reporter);
        journals.add(ownJournal);
        for (NamedStore store : settings.named()) {
            remote.add(storeFor(store));
            if (store.takesJournal()) {
                journals.add(journalIn(store, choice));
            }
            terms.put(store.id(), store.terms());
        }
        this.stores = new Stores(
                        local(),
                        remote.stream()
                                .map(store -> choice.withHidden() ? store.withHidden() : store)
                                .toList(),
                        terms,
                        Set.of())
                .only(choice.only());
    }

    Stores stores() {
        return stores;
    }

    JournalDirectory ownJournal() {
        return ownJournal;
    }

    /** Of the chosen stores, and of the disk in any case, which comes first. */
    List<JournalFolder> journals() {
        return journals.stream()
                .filter(folder ->
                        stores.andLocal().stream().anyMatch(store -> store.id().equals(folder.id())))
                .toList();
    }

    private JournalFolder journalIn(NamedStore store, StoreChoice choice) {
        return store.place() instanceof NamedStore.InDirectory(var path, var headroom)
                ? new JournalDirectory(
                        store.id(),
                        path.resolve(JournalFolder.NAME),
                        Optional.of(path),
                        headroom,
                        node.name(),
                        host.clock(),
                        reporter)
                : requireNonNull(buckets.get(store.id())).journal(ownJournal.path("uploads"), choice.withHidden());
    }

    private LocalStore local() {
        return new LocalStore(
                StoreId.LOCAL,
                node.snapshotDir(),
                node.distro().isRancher() ? Summaries.Place.BESIDE_THE_SIDECARS : Summaries.Place.HIDDEN,
                settings.headroom(),
                reporter);
    }

    private RemoteStore storeFor(NamedStore store) {
        return switch (store.place()) {
            case NamedStore.InDirectory(var path, var headroom) ->
                new DirectoryStore(store.id(), path, headroom, node.name(), host.clock(), reporter);
            case NamedStore.InBucket(var given) -> bucket(store.id(), () -> given);
            // Like any bucket whose settings cannot be had, it fails whatever it is asked.
            case NamedStore.Unusable(var mistake) ->
                bucket(store.id(), () -> {
                    throw mistake;
                });
        };
    }

    private S3Store bucket(StoreId id, Supplier<S3Settings> given) {
        var store = new S3Store(id, given, node.name(), node.uploadNotes(), host, reporter);
        buckets.put(id, store);
        return store;
    }

    /** With the way to describe its copies as a server would. */
    RecordedStore described(Store store) {
        S3Store bucket = buckets.get(store.id());
        return bucket == null
                ? new RecordedStore.OnDisk(store, node.name())
                : new RecordedStore.InBucket(
                        store,
                        node.name(),
                        node.distro(),
                        bucket::bucket,
                        () -> settings.s3().orElseThrow().settings().bucket());
    }

    Policy policyOf(Store store, RetentionSettings retention, Supplier<Optional<Integer>> serversCount) {
        if (store.id().equals(StoreId.LOCAL)) {
            return retention.onDisk(serversCount);
        }
        return settings.named().stream()
                .filter(named -> named.id().equals(store.id()))
                .findFirst()
                .map(named -> retention.in(named, serversCount))
                .orElseGet(
                        () -> retention.inS3(secret.map(Lazy::get).flatMap(S3ConfigSecret::retention), serversCount));
    }

    /** Each starts on a thread of its own. */
    void startClients() {
        buckets.values().stream().filter(stores::isChosen).forEach(S3Store::warmUp);
    }

    @Override
    public void close() {
        buckets.values().forEach(S3Store::close);
        secret.ifPresent(Lazy::close);
    }
}
