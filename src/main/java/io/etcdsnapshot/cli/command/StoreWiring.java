package io.etcdsnapshot.cli.command;

import static java.util.stream.Collectors.toMap;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.config.NamedStore;
import io.etcdsnapshot.config.RetentionSettings;
import io.etcdsnapshot.config.S3ConfigSecret;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.os.Helper;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.records.RecordedStore;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.Layout;
import io.etcdsnapshot.store.Markers;
import io.etcdsnapshot.store.PlaceCheck;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.StoreFormat;
import io.etcdsnapshot.store.StoreSite;
import io.etcdsnapshot.store.azure.AzureBlobs;
import io.etcdsnapshot.store.blob.BlobFolder;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.store.blob.LinkLimits;
import io.etcdsnapshot.store.blob.StoreLink;
import io.etcdsnapshot.store.directory.ShareBlobs;
import io.etcdsnapshot.store.local.JournalDirectory;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.store.s3.S3Blobs;
import io.etcdsnapshot.store.s3.S3Settings;
import io.etcdsnapshot.store.s3.UploadNotes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The part of {@link Wiring} that turns settings into stores, each with its terms and its retention. It owns their clients. */
final class StoreWiring implements AutoCloseable {
    private final Settings settings;
    private final Node node;
    private final Host host;
    private final Reporter reporter;
    private final Optional<Lazy<S3ConfigSecret>> secret;
    private final Map<StoreId, S3Blobs> buckets = new HashMap<>();
    private final Helper helper = Helper.ofThisProgram();
    private final boolean withHidden;
    private final Markers markers;
    private final List<StoreSite> sites = new ArrayList<>();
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

        this.withHidden = choice.withHidden();
        var local = new LocalStore(
                StoreId.LOCAL,
                node.snapshotDir(),
                node.distro().isRancher() ? Layout::ofServer : Layout::ofNode,
                settings.headroom(),
                node.name(),
                host.clock(),
                reporter);
        this.markers = new Markers(local.site(), node::notesOn);
        this.ownJournal = new JournalDirectory(settings.journalDir(), node.name(), host.clock(), reporter);

        settings.s3()
                .ifPresent(given -> sites.add(bucket(
                        StoreId.S3,
                        given.terms(),
                        () -> secret.map(Lazy::get)
                                .map(S3ConfigSecret::settings)
                                .orElse(given.settings()))));
        for (NamedStore store : settings.named()) {
            sites.add(siteOf(store));
            if (store.takesJournal()) {
                journals.add(JournalFolder.in(sites.getLast()));
            }
        }
        this.stores = new Stores(
                        local,
                        sites.stream().map(StoreSite::store).toList(),
                        sites.stream().collect(toMap(StoreSite::id, StoreSite::terms)),
                        Set.of())
                .only(choice.only());
    }

    Stores stores() {
        return stores;
    }

    /** That of a store's own folder. */
    StoreSite site(StoreId id) {
        return sites.stream().filter(site -> site.id().equals(id)).findFirst().orElseGet(stores.local()::site);
    }

    JournalDirectory ownJournal() {
        return ownJournal;
    }

    /** Of the chosen stores, and of the disk in any case, which comes first. */
    List<JournalFolder> journals() {
        return Stream.concat(Stream.of(ownJournal), remoteJournals().stream()).toList();
    }

    List<JournalFolder> remoteJournals() {
        return journals.stream()
                .filter(folder ->
                        stores.remote().stream().anyMatch(store -> store.id().equals(folder.id())))
                .toList();
    }

    private StoreSite siteOf(NamedStore store) {
        return switch (store.place()) {
            case NamedStore.InDirectory(var path, var headroom, var limits) -> {
                var share = new ShareBlobs(path, headroom, node.name(), helper, host.clock());
                StoreSite site = site(store.id(), store.terms(), share, () -> limits, Layout.apart(path));
                yield markers.add(site, () -> site.folder().tell("", (_, _) -> node.requireApart(path, share::liesIn)));
            }
            case NamedStore.InBucket(var given) -> bucket(store.id(), store.terms(), () -> given);
            case NamedStore.InAzure(var given) ->
                markers.add(
                        site(
                                store.id(),
                                store.terms(),
                                new AzureBlobs(given, host, reporter),
                                given::limits,
                                Layout.BUCKET),
                        () -> {});
            // Like any bucket whose settings cannot be had, it fails whatever it is asked.
            case NamedStore.Unusable(var mistake) ->
                bucket(store.id(), store.terms(), () -> {
                    throw mistake;
                });
        };
    }

    private StoreSite bucket(StoreId id, StoreFormat terms, Supplier<S3Settings> given) {
        // A journal's uploads go on beside those of the saves, which must not take them for a crashed run's.
        var notes = new UploadNotes(
                path -> path.startsWith(JournalFolder.NAME) ? ownJournal.path("uploads") : node.uploadNotes(),
                id.isBuiltIn() ? node.name() : node.name() + "/" + id,
                reporter);
        var bucket = new S3Blobs(given, notes, host, reporter);
        buckets.put(id, bucket);
        return markers.add(site(id, terms, bucket, () -> bucket.settings().limits(), Layout.BUCKET), () -> {});
    }

    private StoreSite site(StoreId id, StoreFormat terms, Blobs blobs, Supplier<LinkLimits> limits, Layout layout) {
        BlobFolder folder =
                BlobFolder.linked(blobs, new StoreLink(id, blobs, limits, Interrupted::sleep, host.clock(), reporter));
        return new StoreSite(
                id,
                folder,
                layout,
                PlaceCheck.ANY,
                terms,
                withHidden && !blobs.traits().isOnDisk(),
                node.name(),
                host.clock(),
                reporter);
    }

    /** With the way to describe its copies as a server would. */
    RecordedStore described(Store store) {
        S3Blobs bucket = buckets.get(store.id());
        return bucket == null
                ? new RecordedStore.OnDisk(store, node.name())
                : new RecordedStore.InBucket(
                        store,
                        node.name(),
                        node.distro(),
                        () -> bucket.settings().bucket(),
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
        stores.remote()
                .forEach(store -> Optional.ofNullable(buckets.get(store.id())).ifPresent(S3Blobs::warmUp));
    }

    @Override
    public void close() {
        sites.forEach(site -> site.folder().blobs().close());
        helper.close();
        secret.ifPresent(Lazy::close);
    }
}
