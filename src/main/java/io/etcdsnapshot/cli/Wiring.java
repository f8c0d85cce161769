package io.etcdsnapshot.cli;

import io.etcdsnapshot.backup.CopyChecker;
import io.etcdsnapshot.backup.Delete;
import io.etcdsnapshot.backup.Destination;
import io.etcdsnapshot.backup.Download;
import io.etcdsnapshot.backup.Finder;
import io.etcdsnapshot.backup.Listing;
import io.etcdsnapshot.backup.LockedChange;
import io.etcdsnapshot.backup.NodeIdentity;
import io.etcdsnapshot.backup.NodeLock;
import io.etcdsnapshot.backup.OwnCluster;
import io.etcdsnapshot.backup.Prune;
import io.etcdsnapshot.backup.Reconcile;
import io.etcdsnapshot.backup.Save;
import io.etcdsnapshot.backup.StatusCheck;
import io.etcdsnapshot.backup.Upload;
import io.etcdsnapshot.backup.Verify;
import io.etcdsnapshot.base.Lazy;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.config.RecordKeeping;
import io.etcdsnapshot.config.RetentionSettings;
import io.etcdsnapshot.config.S3ConfigSecret;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.doctor.ClusterChecks;
import io.etcdsnapshot.doctor.Doctor;
import io.etcdsnapshot.doctor.EtcdChecks;
import io.etcdsnapshot.doctor.StoreChecks;
import io.etcdsnapshot.etcd.EtcdClient;
import io.etcdsnapshot.etcd.EtcdConnection;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.kube.ClusterFacts;
import io.etcdsnapshot.kube.KubeApi;
import io.etcdsnapshot.kube.ServerNames;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.records.Reconciler;
import io.etcdsnapshot.records.RecordApi;
import io.etcdsnapshot.records.RecordedStore;
import io.etcdsnapshot.restore.Drill;
import io.etcdsnapshot.restore.Procedure;
import io.etcdsnapshot.restore.Restore;
import io.etcdsnapshot.restore.Witnesses;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.RemoteStore;
import io.etcdsnapshot.store.Stores;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.store.local.ScratchSpace;
import io.etcdsnapshot.store.local.Summaries;
import io.etcdsnapshot.store.s3.S3Settings;
import io.etcdsnapshot.store.s3.S3Store;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The one place that puts objects together. It builds a command's operation from the settings, and owns the clients,
 * which connect only when they are first used. Nothing below {@code cli} knows of it.
 */
final class Wiring implements AutoCloseable {
    private final Settings settings;
    private final Node node;
    private final Host host;
    private final Clock clock;
    private final Reporter reporter;

    private final KubeApi api;
    private final Cluster cluster;
    private final Lazy<ClusterFacts> facts;
    private final Optional<Lazy<S3ConfigSecret>> secret;
    private final Optional<S3Store> s3;
    private final Stores stores;
    private final OwnCluster own;

    Wiring(Settings settings, Host host, Reporter reporter) {
        this.settings = settings;
        this.node = settings.node();
        this.host = host;
        this.clock = host.clock();
        this.reporter = reporter;

        this.api = new KubeApi(settings.kubeconfig(), clock);
        this.cluster = new Cluster(api, new ServerNames(node.distro().program()));
        this.facts = new Lazy<>(() -> ClusterFacts.ask(cluster, settings.s3().isPresent(), reporter));
        this.secret = settings.s3().flatMap(given -> given.secret().map(name -> configSecret(name, given.settings())));
        this.s3 = settings.s3().map(given -> bucket(given.settings()));
        this.stores = new Stores(
                new LocalStore(
                        StoreId.LOCAL,
                        node.snapshotDir(),
                        node.distro().isRancher() ? Summaries.Place.BESIDE_THE_SIDECARS : Summaries.Place.HIDDEN,
                        settings.headroom(),
                        reporter),
                s3.<List<RemoteStore>>map(List::of).orElse(List.of()));
        this.own = new OwnCluster(self(), stores.local(), reporter);
    }

    Save save(RetentionSettings retention) {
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

    Listing listing() {
        return new Listing(stores, node);
    }

    Prune prune(RetentionSettings retention) {
        var local = new Destination(stores.local(), () -> retention.onDisk(this::serversCount));
        return new Prune(
                stores,
                Stream.concat(Stream.of(local), remote(retention).stream()).toList(),
                self(),
                own,
                checker(),
                change(),
                clock,
                reporter);
    }

    Delete delete() {
        return new Delete(stores, change(), reporter);
    }

    Upload upload(RetentionSettings retention) {
        return new Upload(stores, remote(retention), self(), own, checker(), change(), clock, reporter);
    }

    Reconcile reconcile() {
        var reconciler = new Reconciler(
                recordApi(),
                node.name(),
                recordedStores(),
                () -> facts.get().id(),
                () -> etcd().use(EtcdConnection::members),
                clock,
                reporter);
        return new Reconcile(reconciler, settings::recordKeeping, this::facts, stores, lock(), reporter);
    }

    Verify verify() {
        return new Verify(finder(), checker(), reporter);
    }

    Download download() {
        return new Download(finder(), checker(), node, settings.headroom(), reporter);
    }

    Restore restore() {
        return new Restore(
                settings,
                download(),
                witnesses(),
                new Procedure(etcd(), host, settings.waitLimit(), reporter),
                host,
                reporter);
    }

    Drill drill() {
        return new Drill(settings, stores, download(), witnesses(), host, reporter);
    }

    Witnesses witnesses() {
        return new Witnesses(settings.etcd(), etcd(), stores, reporter);
    }

    StatusCheck status() {
        return new StatusCheck(listing(), stores, own, clock, reporter);
    }

    Doctor doctor() {
        return new Doctor(
                new EtcdChecks(settings.etcd(), etcd(), clock, reporter),
                node.distribution(),
                new StoreChecks(stores, settings.headroom()),
                new ClusterChecks(settings.recordKeeping(), node.name(), cluster, recordApi(), reconcile(), clock));
    }

    /** The stores that a server knows of. */
    List<RecordedStore> recordedStores() {
        Optional<RecordedStore> bucket = s3.map(store -> new RecordedStore.InBucket(
                store,
                node.name(),
                node.distro(),
                store::bucket,
                settings.s3().orElseThrow().settings().bucket()));
        return Stream.concat(Stream.of(new RecordedStore.OnDisk(stores.local(), node.name())), bucket.stream())
                .toList();
    }

    private Lazy<S3ConfigSecret> configSecret(String name, S3Settings defaults) {
        return new Lazy<>(
                () -> S3ConfigSecret.read(cluster, settings.kubeconfig(), name, defaults, reporter), _ -> {}, clock);
    }

    private S3Store bucket(S3Settings given) {
        return new S3Store(
                StoreId.S3,
                () -> secret.map(Lazy::get).map(S3ConfigSecret::settings).orElse(given),
                node.name(),
                node.uploadNotes(),
                host,
                reporter);
    }

    private List<Destination> remote(RetentionSettings retention) {
        Supplier<Policy> policy =
                () -> retention.inS3(secret.map(Lazy::get).flatMap(S3ConfigSecret::retention), this::serversCount);
        return s3.map(store -> new Destination(store, policy)).stream().toList();
    }

    /** Only k3s and RKE2 have such a count, so only there does it matter that the API server is down. */
    private Optional<Integer> serversCount() {
        return node.distro().isRancher() ? facts().retentionOn(node.name()) : Optional.empty();
    }

    private Finder finder() {
        return new Finder(stores, listing(), own, host, reporter);
    }

    private EtcdClient etcd() {
        return new EtcdClient(() -> settings.etcd().access(reporter), host, reporter);
    }

    private RecordApi recordApi() {
        return new RecordApi(cluster, node.name(), clock, reporter);
    }

    private NodeIdentity self() {
        return new NodeIdentity(node.distro(), node.name(), () -> settings.tokenHash(reporter), this::facts);
    }

    private ClusterFacts facts() {
        return settings.recordKeeping() == RecordKeeping.ON ? facts.get() : ClusterFacts.NONE;
    }

    private CopyChecker checker() {
        return new CopyChecker(
                ScratchSpace.of(stores.local().directory(), settings.headroom(), host),
                () -> settings.tokenHash(reporter),
                reporter);
    }

    private LockedChange change() {
        return new LockedChange(lock(), stores, own, reconcile(), clock, reporter);
    }

    private NodeLock lock() {
        return new NodeLock(node, stores.local(), settings.waitLimit(), this::startClients, reporter);
    }

    /** Each starts on a thread of its own, so they come up side by side. */
    private void startClients() {
        if (settings.recordKeeping() == RecordKeeping.ON) {
            var _ = facts.start();
        }
        s3.ifPresent(S3Store::warmUp);
    }

    @Override
    public void close() {
        s3.ifPresent(S3Store::close);
        secret.ifPresent(Lazy::close);
        facts.close();
        api.close();
    }
}
