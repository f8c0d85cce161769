package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.backup.Destination;
import io.etcdsnapshot.backup.LockedChange;
import io.etcdsnapshot.backup.NodeLock;
import io.etcdsnapshot.backup.Reconcile;
import io.etcdsnapshot.backup.prune.Delete;
import io.etcdsnapshot.backup.prune.Prune;
import io.etcdsnapshot.backup.save.Save;
import io.etcdsnapshot.backup.upload.Upload;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.Listing;
import io.etcdsnapshot.catalog.NodeIdentity;
import io.etcdsnapshot.catalog.OwnCluster;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.check.StatusCheck;
import io.etcdsnapshot.check.Verify;
import io.etcdsnapshot.config.RecordKeeping;
import io.etcdsnapshot.config.RetentionSettings;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.distribution.NodeKeys;
import io.etcdsnapshot.doctor.ClusterChecks;
import io.etcdsnapshot.doctor.Doctor;
import io.etcdsnapshot.doctor.EtcdChecks;
import io.etcdsnapshot.doctor.JournalChecks;
import io.etcdsnapshot.doctor.StoreChecks;
import io.etcdsnapshot.drill.Drill;
import io.etcdsnapshot.etcd.EtcdClient;
import io.etcdsnapshot.etcd.EtcdConnection;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.JournalReader;
import io.etcdsnapshot.inspect.KeySearch;
import io.etcdsnapshot.inspect.Snapshots;
import io.etcdsnapshot.journal.read.ChainCheck;
import io.etcdsnapshot.journal.read.ChangeSearch;
import io.etcdsnapshot.journal.read.Coverage;
import io.etcdsnapshot.journal.read.JournalCatalog;
import io.etcdsnapshot.journal.write.Bases;
import io.etcdsnapshot.journal.write.JournalDisk;
import io.etcdsnapshot.journal.write.JournalIntervals;
import io.etcdsnapshot.journal.write.JournalUploader;
import io.etcdsnapshot.journal.write.JournalWriter;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.kube.ClusterFacts;
import io.etcdsnapshot.kube.KubeApi;
import io.etcdsnapshot.kube.ServerNames;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.read.Download;
import io.etcdsnapshot.read.Finder;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.read.SnapshotReader;
import io.etcdsnapshot.records.Reconciler;
import io.etcdsnapshot.records.RecordApi;
import io.etcdsnapshot.records.RecordedStore;
import io.etcdsnapshot.recover.Recovery;
import io.etcdsnapshot.restore.ClusterProbe;
import io.etcdsnapshot.restore.Restore;
import io.etcdsnapshot.restore.RestoreExecutor;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The one place that puts objects together. It builds a command's operation from the settings, and owns the clients,
 * which connect only when they are first used. Nothing below {@code cli} knows of it.
 */
public final class Wiring implements AutoCloseable {
    private final Settings settings;
    private final Node node;
    private final Host host;
    private final Clock clock;
    private final Reporter reporter;

    private final KubeApi api;
    private final Cluster cluster;
    private final Lazy<ClusterFacts> facts;
    private final StoreWiring storage;
    private final Stores stores;
    private final OwnCluster own;
    private final JournalCatalog journals;
    private @Nullable CopyChecker openingChecker;

    public Wiring(Settings settings, StoreChoice choice, Host host, Reporter reporter) {
        this.settings = settings;
        this.node = settings.node();
        this.host = host;
        this.clock = host.clock();
        this.reporter = reporter;

        this.api = new KubeApi(settings.kubeconfig(), clock);
        this.cluster = new Cluster(api, new ServerNames(node.distro().program()));
        this.facts = new Lazy<>(() -> ClusterFacts.ask(
                cluster, settings.s3().isPresent() || !settings.named().isEmpty(), reporter));
        this.storage = new StoreWiring(settings, choice, cluster, host, reporter);
        this.stores = storage.stores();
        this.own = new OwnCluster(self(), stores.local(), reporter);
        this.journals = new JournalCatalog(storage.journals(), node.name(), own, clock, reporter);
    }

    Save save(RetentionSettings retention) {
        warnIfServerCannotRestore(stores);
        return new Save(
                etcd(),
                () -> settings.etcd().missing(clock.instant()),
                stores,
                checker(),
                self(),
                lock(),
                prune(retention),
                change(),
                clock,
                reporter);
    }

    /** The stores that were named, or else all. */
    public List<StoreId> storeIds(Set<StoreId> only) {
        return only.isEmpty()
                ? stores.all().stream().map(Store::id).toList()
                : only.stream().sorted().toList();
    }

    public Listing listing() {
        return new Listing(stores, node, reporter);
    }

    Prune prune(RetentionSettings retention) {
        return new Prune(
                stores, destinations(stores.andLocal(), retention), self(), own, checker(), change(), clock, reporter);
    }

    Delete delete() {
        return new Delete(stores, change(), reporter);
    }

    /** @param to the stores to send to, or none for all. Any store can be a source. */
    Upload upload(RetentionSettings retention, Set<StoreId> to) {
        if (to.contains(StoreId.LOCAL)) {
            throw Failure.usage("upload does not send to the local store", "use `etcd-snapshot download`");
        }
        Stores receiving = stores.only(to);
        warnIfServerCannotRestore(receiving);
        return new Upload(
                stores,
                destinations(receiving.remote(), retention),
                self(),
                own,
                openingChecker(),
                change(),
                clock,
                reporter);
    }

    JournalWriter journal(JournalIntervals intervals) {
        settings.etcd().requireAddress();
        settings.requirePlaceForJournal();
        if (node.isInSnapshotDir(settings.journalDir())) {
            stores.local().create();
        }
        ScratchSpace scratch = ScratchSpace.of(settings.journalDir(), settings.headroom(), host);
        List<JournalUploader.Route> routes = storage.journals().stream()
                .skip(1)
                .map(folder -> new JournalUploader.Route(folder, stores.only(Set.of(folder.id())), self().keys()))
                .toList();
        Reporter quiet = reporter.withoutEvents();
        return new JournalWriter(
                new EtcdClient(() -> settings.etcd().access(quiet), host, quiet),
                new Bases(
                        new JournalDisk(storage.ownJournal(), node.name()),
                        scratch,
                        node.distro(),
                        self().tokenHash(),
                        clock,
                        reporter),
                routes,
                intervals,
                reporter);
    }

    List<Coverage> coverage(SnapshotFilter wanted) {
        return Coverage.of(journals, wanted.filter().stores(), wanted.cluster());
    }

    ChainCheck chainCheck() {
        return new ChainCheck(journals, openingChecker());
    }

    JournalReader journalReader(Snapshots snapshots) {
        return new JournalReader(
                new ChangeSearch(journals, snapshots.wanted(), openingChecker().identities()), snapshots);
    }

    Reconcile reconcile() {
        return reconcile(stores.all());
    }

    /** Of these stores, only those that a server knows of have records. */
    private Reconcile reconcile(List<Store> some) {
        List<Store> recorded =
                some.stream().filter(store -> store.id().isBuiltIn()).toList();
        var reconciler = new Reconciler(
                recordApi(),
                node.name(),
                recorded.stream().map(storage::described).toList(),
                () -> facts.get().id(),
                () -> etcd().use(EtcdConnection::members),
                clock,
                reporter);
        return new Reconcile(reconciler, settings::recordKeeping, this::facts, stores.builtIn(), lock(), reporter);
    }

    Verify verify() {
        return new Verify(finder(), openingChecker(), reporter);
    }

    Download download() {
        return new Download(finder(), openingChecker(), node, settings.headroom(), reporter);
    }

    Restore restore() {
        return new Restore(
                settings,
                download(),
                probe(),
                new RestoreExecutor(etcd(), host, settings.waitLimit(), reporter),
                host,
                reporter);
    }

    Drill drill(Optional<Path> encryptionConfig) {
        return new Drill(
                settings,
                stores,
                download(),
                probe(),
                KeySearch.of(settings, encryptionConfig, reporter),
                host,
                reporter);
    }

    Snapshots snapshots(SnapshotFilter wanted, Optional<Path> encryptionConfig) {
        return new Snapshots(
                new SnapshotReader(finder(), openingChecker(), etcd(), clock, reporter),
                KeySearch.of(settings, encryptionConfig, reporter),
                wanted);
    }

    Recovery recovery(ClusterState snapshot, Recovery.Options options) {
        return new Recovery(snapshot, cluster, options);
    }

    ClusterProbe probe() {
        return new ClusterProbe(settings.etcd(), etcd(), stores, journals, reporter);
    }

    StatusCheck status() {
        return new StatusCheck(listing(), stores, own, clock, reporter);
    }

    Doctor doctor() {
        return new Doctor(
                new EtcdChecks(settings.etcd(), etcd(), clock, reporter),
                node.distribution(),
                new StoreChecks(stores, settings.headroom(), self().keys()),
                new JournalChecks(storage.ownJournal(), settings.headroom(), () -> coverage(SnapshotFilter.ANY)),
                new ClusterChecks(
                        settings.recordKeeping(),
                        node.name(),
                        cluster,
                        recordApi(),
                        reconcile(stores.andLocal()),
                        clock));
    }

    /** Every store, with the way to describe its copies as a server would. */
    List<RecordedStore> describedStores() {
        return stores.all().stream().map(storage::described).toList();
    }

    private void warnIfServerCannotRestore(Stores receiving) {
        if (receiving
                .find(StoreId.S3)
                .filter(store ->
                        receiving.isChosen(store) && receiving.formatOf(store).encrypts())
                .isPresent()) {
            reporter.warn(
                    "Our copies in the s3 store are encrypted, so a k3s or RKE2 server cannot restore them itself; use `etcd-snapshot restore --identity FILE`. What a server uploads there is not encrypted.");
        }
    }

    private List<Destination> destinations(List<? extends Store> some, RetentionSettings retention) {
        return some.stream()
                .map(store -> new Destination(store, () -> storage.policyOf(store, retention, this::serversCount)))
                .toList();
    }

    /** Only k3s and RKE2 have such a count, so only there does it matter that the API server is down. */
    private Optional<Integer> serversCount() {
        return node.distro().isRancher() ? facts().retentionOn(node.name()) : Optional.empty();
    }

    private Finder finder() {
        return new Finder(stores, listing(), journals, own, host, reporter);
    }

    private EtcdClient etcd() {
        return new EtcdClient(() -> settings.etcd().access(reporter), host, reporter);
    }

    private RecordApi recordApi() {
        return new RecordApi(cluster, node.name(), clock, reporter);
    }

    private NodeIdentity self() {
        return new NodeIdentity(
                node.distro(),
                node.name(),
                () -> settings.tokenHash(reporter),
                this::facts,
                () -> NodeKeys.of(node.distribution(), settings.token(), reporter));
    }

    private ClusterFacts facts() {
        return settings.recordKeeping() == RecordKeeping.ON ? facts.get() : ClusterFacts.NONE;
    }

    private CopyChecker checker() {
        return checker(Identities.NONE);
    }

    /** For the commands that read copies. A file that holds no identity is refused before anything is fetched. */
    private CopyChecker openingChecker() {
        // The file may be a pipe, which can be read only once.
        if (openingChecker == null) {
            Identities identities = Identities.read(settings.identityFiles());
            identities.keys().forEach(reporter::conceal);
            openingChecker = checker(identities);
        }
        return openingChecker;
    }

    private CopyChecker checker(Identities identities) {
        return new CopyChecker(
                ScratchSpace.of(stores.local().directory(), settings.headroom(), host),
                () -> settings.tokenHash(reporter),
                identities,
                reporter);
    }

    private LockedChange change() {
        return new LockedChange(lock(), stores, own, reconcile(stores.andLocal()), clock, reporter);
    }

    private NodeLock lock() {
        return new NodeLock(node, stores.local(), settings.waitLimit(), this::startClients, reporter);
    }

    /** Each starts on a thread of its own, so they come up side by side. */
    private void startClients() {
        if (settings.recordKeeping() == RecordKeeping.ON) {
            var _ = facts.start();
        }
        storage.startClients();
    }

    @Override
    public void close() {
        storage.close();
        facts.close();
        api.close();
    }
}
