package io.etcdsnapshot.cli.command;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.function.Predicate.not;

import io.etcdsnapshot.backup.Destination;
import io.etcdsnapshot.backup.LockedChange;
import io.etcdsnapshot.backup.NodeLock;
import io.etcdsnapshot.backup.Reconcile;
import io.etcdsnapshot.backup.prune.Delete;
import io.etcdsnapshot.backup.prune.Prune;
import io.etcdsnapshot.backup.prune.RetentionCheck;
import io.etcdsnapshot.backup.save.Save;
import io.etcdsnapshot.backup.upload.CatchUp;
import io.etcdsnapshot.backup.upload.Upload;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.ClusterChoice;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.EtcdProbe;
import io.etcdsnapshot.catalog.Examiner;
import io.etcdsnapshot.catalog.Judge;
import io.etcdsnapshot.catalog.NodeIdentity;
import io.etcdsnapshot.catalog.OwnCluster;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.catalog.SummaryCache;
import io.etcdsnapshot.check.Evidence;
import io.etcdsnapshot.check.Fleet;
import io.etcdsnapshot.check.StatusCheck;
import io.etcdsnapshot.check.Verify;
import io.etcdsnapshot.check.WatchedFolder;
import io.etcdsnapshot.config.NodeDatastore;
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
import io.etcdsnapshot.etcd.Fullness;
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
import io.etcdsnapshot.journal.write.ClockWatch;
import io.etcdsnapshot.journal.write.DiskBudget;
import io.etcdsnapshot.journal.write.DiskReserve;
import io.etcdsnapshot.journal.write.JournalDisk;
import io.etcdsnapshot.journal.write.JournalIntervals;
import io.etcdsnapshot.journal.write.JournalWriter;
import io.etcdsnapshot.journal.write.StoreRoute;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.kube.ClusterFacts;
import io.etcdsnapshot.kube.KubeApi;
import io.etcdsnapshot.kube.ServerNames;
import io.etcdsnapshot.kube.object.EncryptionConfig;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.read.Download;
import io.etcdsnapshot.read.Finder;
import io.etcdsnapshot.read.Opener;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.records.Reconciler;
import io.etcdsnapshot.records.RecordApi;
import io.etcdsnapshot.records.RecordedStore;
import io.etcdsnapshot.recover.Recovery;
import io.etcdsnapshot.recover.RevertOptions;
import io.etcdsnapshot.recover.RevertPlan;
import io.etcdsnapshot.recover.Wanted;
import io.etcdsnapshot.recover.rule.Options;
import io.etcdsnapshot.recover.window.WayBack;
import io.etcdsnapshot.recover.window.Window;
import io.etcdsnapshot.recover.window.Windows;
import io.etcdsnapshot.restore.ClusterProbe;
import io.etcdsnapshot.restore.Restore;
import io.etcdsnapshot.restore.RestoreExecutor;
import io.etcdsnapshot.restore.UnfinishedRestore;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.StoreSite;
import io.etcdsnapshot.text.Yaml;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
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
    private final Catalog catalog;
    private final Examiner examiner;
    private final OwnCluster own;
    private final JournalCatalog journals;
    private @Nullable CopyChecker openingChecker;
    private @Nullable LockedChange change;

    public Wiring(
            Settings settings, StoreChoice choice, boolean dryRun, Duration apiLimit, Host host, Reporter reporter) {
        this.settings = settings;
        this.node = settings.node();
        this.host = host;
        this.clock = host.clock();
        this.reporter = reporter;

        this.api = new KubeApi(settings.kubeconfig(), clock, apiLimit);
        this.cluster = new Cluster(api, new ServerNames(node.distro().program()));
        this.facts = new Lazy<>(() -> ClusterFacts.ask(
                cluster, settings.s3().isPresent() || !settings.named().isEmpty(), reporter));
        this.storage = new StoreWiring(settings, choice, cluster, host, reporter);
        this.stores = storage.stores();
        this.catalog = new Catalog(
                stores,
                node,
                SummaryCache.of(host),
                dryRun ? Catalog.Keeping.NOWHERE : Catalog.Keeping.BESIDE_THE_COPY,
                reporter);
        this.journals = new JournalCatalog(storage.journals(), catalog, clock);
        this.examiner =
                new Examiner(catalog, journals, () -> requireNonNullElseGet(openingChecker, this::checker), reporter);
        this.own = new OwnCluster(
                self(), new Lazy<>(new EtcdProbe(settings, host, reporter)::identity), catalog, examiner);
    }

    Save save(RetentionSettings retention) {
        warnIfServerCannotRestore(stores);
        warnOfPlainStores(stores);
        warnOfUnfinishedRestore();
        reporter.attempt("the API server's flags", node.distribution()::objectsElsewhere)
                .flatMap(found -> found)
                .filter(_ -> settings.etcd().endpoints().isEmpty())
                .ifPresent(fault -> reporter.warn("Not all of the cluster is saved: " + fault + "."));
        NodeDatastore datastore = datastore();
        return new Save(
                datastore,
                catalog,
                checker().scratch(),
                new Judge(self(), examiner.baselines(), clock, reporter),
                () -> lock().acquireOnceEtcdIsUp(this::missingForEtcd, datastore),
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

    /** As {@link #storeIds}, but a machine that only has the settings of stores is not expected to have snapshots of its own. */
    List<StoreId> watchedStores(Set<StoreId> only) {
        boolean bare = only.isEmpty() && settings.onlyWatches();
        return stores.only(only).all().stream()
                .skip(bare ? 1 : 0)
                .map(Store::id)
                .toList();
    }

    public Catalog catalog() {
        return catalog;
    }

    Optional<Fullness> fullness() {
        return datastore().fullness();
    }

    Prune prune(RetentionSettings retention) {
        return new Prune(destinations(stores.andLocal(), retention), retentionCheck(), change(), reporter);
    }

    private RetentionCheck retentionCheck() {
        return new RetentionCheck(catalog, own, examiner, node.name(), clock);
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
        warnOfPlainStores(receiving);
        return new Upload(
                destinations(receiving.remote(), retention), retentionCheck(), openingChecker(), change(), reporter);
    }

    CatchUp catchUp(RetentionSettings retention) {
        return new CatchUp(destinations(stores.remote(), retention), retentionCheck(), checker(), change(), reporter);
    }

    JournalWriter journal(JournalIntervals intervals, Optional<Long> maxSize) {
        warnOfPlainStores(stores);
        settings.etcd().requireAddress();
        settings.requirePlaceForJournal();
        // A server that is still starting is waited for. This refuses one that will never run etcd.
        var _ = missingForEtcd();
        settings.etcd().sqlite().ifPresent(_ -> node.distribution().requireOwnDatastore(reporter));
        if (node.isInSnapshotDir(settings.journalDir())) {
            stores.local().create();
        }
        ScratchSpace scratch = ScratchSpace.of(settings.journalDir(), settings.headroom(), host);
        List<StoreRoute> routes = storage.remoteJournals().stream()
                .map(folder -> new StoreRoute(folder, stores.only(Set.of(folder.id())), self().keys()))
                .toList();
        Reporter quiet = reporter.withoutEvents();
        warnOfUnfinishedRestore();
        return new JournalWriter(
                datastore(quiet, () -> false, () -> scratch),
                new Bases(
                        new JournalDisk(storage.ownJournal(), node.name(), reporter),
                        scratch,
                        new DiskBudget(DiskReserve.of(settings), maxSize, System::nanoTime),
                        () -> judgeOfBases(quiet),
                        new ClockWatch(
                                storage.ownJournal(),
                                clock,
                                System::nanoTime,
                                host.bootId().orElse("")),
                        reporter),
                routes,
                intervals,
                reporter);
    }

    /** A journal outlives whatever the stores or the API server have said, so it asks the first afresh, and the second never. */
    private Judge judgeOfBases(Reporter quiet) {
        var fresh = new Catalog(stores, node, SummaryCache.of(host), Catalog.Keeping.BESIDE_THE_COPY, quiet);
        var reader = new Examiner(fresh, new JournalCatalog(storage.journals(), fresh, clock), this::checker, quiet);
        return new Judge(self(() -> ClusterFacts.NONE), reader.baselines(), clock, quiet);
    }

    List<Coverage> coverage(SnapshotFilter wanted) {
        return Coverage.of(journals, clusters(reporter), wanted.filter().stores(), wanted.cluster());
    }

    Optional<Failure> troubleWithJournalIn(StoreId store) {
        return journals.troubleWith(store);
    }

    ChainCheck chainCheck() {
        return new ChainCheck(journals, clusters(reporter.withoutEvents()), openingChecker());
    }

    JournalReader journalReader(Snapshots snapshots) {
        return new JournalReader(changes(snapshots), snapshots);
    }

    private ChangeSearch changes(Snapshots snapshots) {
        return new ChangeSearch(
                journals,
                clusters(reporter.withoutEvents()),
                snapshots.wanted(),
                openingChecker().identities(),
                reporter);
    }

    private ChangeSearch changesByNow(Snapshots snapshots) {
        journals.forget();
        return changes(snapshots);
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
                copy -> Ownership.of(
                                self().origin(ClusterId.of(facts.get().id(), EtcdIdentity.UNKNOWN)),
                                catalog.get(copy).origin())
                        == Ownership.FOREIGN,
                () -> etcd().use(EtcdConnection::members),
                clock,
                reporter);
        return new Reconcile(reconciler, settings::recordKeeping, this::facts, stores.builtIn(), lock(), reporter);
    }

    Verify verify() {
        return new Verify(finder(), openingChecker(), examiner, reporter);
    }

    Download download() {
        return new Download(opener(), node);
    }

    private Opener opener() {
        return new Opener(finder(), openingChecker(), examiner, datastore(), settings.headroom(), clock, reporter);
    }

    Restore restore() {
        return new Restore(
                settings,
                opener(),
                probe(),
                new RestoreExecutor(etcd(), host, settings.waitLimit(), reporter),
                host,
                reporter);
    }

    Drill drill(Optional<Path> encryptionConfig) {
        return new Drill(
                settings,
                stores,
                opener(),
                probe(),
                KeySearch.of(settings, encryptionConfig, reporter),
                evidence(),
                host,
                reporter);
    }

    Snapshots snapshots(SnapshotFilter wanted, Optional<Path> encryptionConfig) {
        return new Snapshots(opener(), KeySearch.of(settings, encryptionConfig, reporter), wanted);
    }

    Recovery recovery(ClusterState snapshot, Options options) {
        return new Recovery(snapshot, cluster, options, reporter);
    }

    Windows windows(Snapshots snapshots) {
        return new Windows(snapshots, () -> changesByNow(snapshots), clock, reporter);
    }

    RevertPlan revertPlan(Window window, Wanted wanted, RevertOptions options, Snapshots snapshots) {
        return new RevertPlan(window, wanted, options, cluster, () -> changes(snapshots), reporter);
    }

    WayBack wayBack(Snapshots snapshots) {
        return new WayBack(cluster, snapshots, () -> changesByNow(snapshots), node.undoDir(), clock, reporter);
    }

    ClusterProbe probe() {
        return new ClusterProbe(settings.etcd(), etcd(), stores, journals, reporter);
    }

    StatusCheck status() {
        return new StatusCheck(catalog, clusters(reporter), clock, reporter);
    }

    Fleet fleet() {
        return new Fleet(this::watchedFolder, clock, reporter);
    }

    private WatchedFolder watchedFolder(StoreId id, String path) {
        StoreSite site = path.isEmpty() ? storage.site(id) : storage.site(id).below(path);
        boolean isOwnDisk = id.equals(StoreId.LOCAL) && path.isEmpty();
        Store store = isOwnDisk ? stores.local() : site.store();
        var alone = new Stores(stores.local(), isOwnDisk ? List.of() : List.of(store), stores.terms(), Set.of());
        // Nothing tells whether a server reads a folder that we have come across.
        var apart = new Catalog(alone, node, SummaryCache.of(host), Catalog.Keeping.ON_THIS_MACHINE, reporter);
        var journal =
                new JournalCatalog(List.of(isOwnDisk ? storage.ownJournal() : JournalFolder.in(site)), apart, clock);
        return new WatchedFolder(path, store, apart, new Examiner(apart, journal, this::checker, reporter), journal);
    }

    Evidence evidence() {
        return new Evidence(catalog, node.name(), clock, reporter);
    }

    Doctor doctor() {
        return new Doctor(
                unfinishedRestore(),
                new EtcdChecks(datastore(), clock, reporter),
                node.distribution(),
                new StoreChecks(stores, settings.headroom(), self().keys()),
                new JournalChecks(
                        storage.ownJournal(), DiskReserve.of(settings), stores, () -> coverage(SnapshotFilter.ANY)),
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

    private void warnOfPlainStores(Stores receiving) {
        receiving
                .remote()
                .forEach(store -> receiving
                        .formatOf(store)
                        .doubtAbout(store.id())
                        .ifPresent(doubt -> reporter.warn(doubt + ".")));
    }

    private List<Destination> destinations(List<? extends Store> some, RetentionSettings retention) {
        return some.stream()
                .map(store -> new Destination(store, () -> storage.policyOf(store, retention, this::serversCount)))
                .toList();
    }

    /** Only k3s and RKE2 on etcd have such a count, so only there does it matter that the API server is down. */
    private Optional<Integer> serversCount() {
        return node.distro().isRancher() && settings.etcd().sqlite().isEmpty()
                ? facts().retentionOn(node.name())
                : Optional.empty();
    }

    private Finder finder() {
        return new Finder(catalog, journals, clusters(reporter), host, reporter);
    }

    private ClusterChoice clusters(Reporter told) {
        return new ClusterChoice(own, examiner, told);
    }

    private EtcdClient etcd() {
        return new EtcdClient(() -> settings.etcd().access(reporter), host, reporter);
    }

    Optional<UnfinishedRestore> unfinishedRestore() {
        return UnfinishedRestore.on(node.distribution(), host, reporter);
    }

    private void warnOfUnfinishedRestore() {
        unfinishedRestore()
                .filter(not(UnfinishedRestore::keepsEtcdDown))
                .ifPresent(restore -> reporter.warn(restore.failure().sentence() + "."));
    }

    /** Where a restore has left it stopped, the usual advice to start it would be wrong, and its data may be half moved. */
    private NodeDatastore datastore(Reporter told, BooleanSupplier isServed, Supplier<ScratchSpace> scratch) {
        Runnable unlessRestoring = () -> unfinishedRestore()
                .filter(UnfinishedRestore::keepsEtcdDown)
                .ifPresent(restore -> {
                    throw restore.failure();
                });
        var etcd = new EtcdClient(
                () -> {
                    unlessRestoring.run();
                    return settings.etcd().access(told);
                },
                host,
                told);
        return new NodeDatastore(settings.etcd(), etcd, scratch, isServed, unlessRestoring, clock, told);
    }

    private NodeDatastore datastore() {
        // A Job has no kubeconfig, but would not have started without an API server.
        return datastore(
                reporter,
                () -> host.variable("KUBERNETES_SERVICE_HOST").isPresent()
                        || !facts().id().isEmpty(),
                () -> checker().scratch());
    }

    /** What a restore has moved away is not on its way. */
    private Optional<String> missingForEtcd() {
        return settings.etcd()
                .missing(clock.instant())
                .filter(_ -> unfinishedRestore().isEmpty());
    }

    private RecordApi recordApi() {
        return new RecordApi(cluster, node.name(), clock, reporter);
    }

    private NodeIdentity self() {
        return self(this::facts);
    }

    private NodeIdentity self(Supplier<ClusterFacts> served) {
        return new NodeIdentity(
                node.distro(),
                node.name(),
                () -> NodeIdentity.siteOf(host, settings.etcd().endpoints()),
                () -> settings.tokenHash(reporter),
                served,
                () -> NodeKeys.of(node.distribution(), settings.token(), reporter),
                () -> reporter.attempt(
                                "this node's encryption config",
                                () -> node.distribution()
                                        .encryptionConfig()
                                        .map(file -> EncryptionConfig.of(Yaml.of(file, SmallFiles.read(file)))))
                        .orElse(Optional.empty())
                        .orElse(EncryptionConfig.NONE),
                settings.etcd().endpoints().isEmpty());
    }

    private ClusterFacts facts() {
        return settings.recordKeeping().asksApiServer() ? facts.get() : ClusterFacts.NONE;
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
                ScratchSpace.of(stores.local().directory(), settings.headroom(), host), self(), identities, reporter);
    }

    private LockedChange change() {
        // It knows which locks the command holds.
        if (change == null) {
            change = new LockedChange(lock(), stores, own, reconcile(stores.andLocal()), clock, reporter);
        }
        return change;
    }

    private NodeLock lock() {
        return new NodeLock(node, stores.local(), settings.waitLimit(), this::startClients, reporter);
    }

    /** Each starts on a thread of its own, so they come up side by side. */
    private void startClients() {
        if (settings.recordKeeping().asksApiServer()) {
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
