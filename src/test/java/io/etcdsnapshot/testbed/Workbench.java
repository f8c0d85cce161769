package io.etcdsnapshot.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.backup.Destination;
import io.etcdsnapshot.backup.LockedChange;
import io.etcdsnapshot.backup.NodeLock;
import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.backup.RecordUpdate;
import io.etcdsnapshot.backup.prune.Delete;
import io.etcdsnapshot.backup.prune.Prune;
import io.etcdsnapshot.backup.prune.RetentionCheck;
import io.etcdsnapshot.backup.save.Save;
import io.etcdsnapshot.backup.upload.Upload;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.ClusterChoice;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.Examiner;
import io.etcdsnapshot.catalog.JournalBases;
import io.etcdsnapshot.catalog.Judge;
import io.etcdsnapshot.catalog.NodeIdentity;
import io.etcdsnapshot.catalog.OwnCluster;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.catalog.SummaryCache;
import io.etcdsnapshot.check.Freshness;
import io.etcdsnapshot.check.StatusCheck;
import io.etcdsnapshot.check.Verify;
import io.etcdsnapshot.config.EtcdSettings;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.Datastore;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.distribution.PlainEtcd;
import io.etcdsnapshot.etcd.EtcdAccess;
import io.etcdsnapshot.etcd.EtcdClient;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.kube.ClusterFacts;
import io.etcdsnapshot.kube.object.EncryptionConfig;
import io.etcdsnapshot.os.DirectoryLock;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.read.Download;
import io.etcdsnapshot.read.Finder;
import io.etcdsnapshot.read.Moment;
import io.etcdsnapshot.read.Opener;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.records.RecentChanges;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.retention.Retention;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Layout;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.SummaryJson;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.store.local.SnapshotDir;
import io.etcdsnapshot.text.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The operations of node n1, put together by hand: its directory, two stores in memory, and a clock that stands still. */
public final class Workbench {
    public static final Instant NOW = Instant.ofEpochSecond(1_800_000_000);
    public static final Origin OURS = Samples.origin("n1", "ours", TestNode.TOKEN_HASH);

    public final TestClock clock;
    public final Reports reports = new Reports();
    public final Path directory;
    public final Host host;
    public final Headroom headroom = new Headroom(Optional.of(0L));
    public final Node node;
    public final MemoryStore s3;
    public final MemoryStore vault;
    public final Stores stores;

    /** What each operation handed on for the cluster's records. */
    public final List<RecentChanges> recorded = new ArrayList<>();

    public ClusterFacts facts = servedBy("ours");

    /** What the node's etcd would say of itself to a command that takes no snapshot. */
    public EtcdIdentity etcd = EtcdIdentity.UNKNOWN;

    public final NodeIdentity self;
    public final NodeLock lock;
    public final CopyChecker checker;
    final RecordUpdate records = (changes, _) -> recorded.add(changes);

    public Workbench() {
        this(new TestClock(NOW));
        for (MemoryStore store : List.of(s3, vault)) {
            store.checkBeforeEachChange(() -> assertThat(DirectoryLock.tryAcquire(node.notesOn(store.address())))
                    .as("the store's lock, which a change has to hold")
                    .isEmpty());
        }
    }

    private Workbench(TestClock clock) {
        this(
                "n1",
                Programs.newDirectory(),
                clock,
                new MemoryStore(StoreId.S3, clock),
                new MemoryStore(new StoreId("vault"), clock));
    }

    /** Of one among several nodes that share the stores. */
    public Workbench(String name, Path directory, TestClock clock, MemoryStore s3, MemoryStore vault) {
        this.clock = clock;
        this.directory = directory;
        this.s3 = s3;
        this.vault = vault;
        host = new Host(Map.of(), directory, directory, directory, false, clock);
        node = new Node(
                new PlainEtcd(Optional.empty(), false),
                name,
                new SnapshotDir(directory.resolve("snapshots"), "/snapshots", true));
        stores = new Stores(
                new LocalStore(StoreId.LOCAL, node.snapshotDir(), Layout::ofNode, headroom, name, clock, reports),
                List.of(s3, vault));
        self = new NodeIdentity(
                Distro.ETCD,
                name,
                () -> directory.toString(),
                () -> TestNode.TOKEN_HASH,
                () -> facts,
                Optional::empty,
                () -> EncryptionConfig.NONE,
                true);
        lock = new NodeLock(node, stores.local(), Duration.ZERO, () -> {}, reports);
        checker = new CopyChecker(new ScratchSpace(List.of(directory), headroom), self, Identities.NONE, reports);
    }

    public static ClusterFacts servedBy(String uid) {
        return new ClusterFacts(uid, Map.of("foo", "bar"), new Attempt.Succeeded<>(List.of()), Optional.empty());
    }

    public static Policy keeping(int count) {
        return new Policy("a", Retention.of(count, List.of()), Policy.Scope.CLUSTER, false);
    }

    public static List<Destination> under(Policy policy, List<? extends Store> stores) {
        return stores.stream()
                .map(store -> new Destination(store, () -> policy))
                .toList();
    }

    /** The name of a snapshot in the series {@code a}, taken on n1 so many hours ago. */
    public static String hoursAgo(int hours) {
        return "a-n1-" + NOW.minus(Duration.ofHours(hours)).getEpochSecond();
    }

    public static List<String> locations(List<Copy> copies) {
        return copies.stream().map(Copy::location).toList();
    }

    /** What one run of the program knows. Each operation learns it afresh. */
    public final class Run {
        public final Catalog catalog =
                new Catalog(stores, node, SummaryCache.of(host), Catalog.Keeping.BESIDE_THE_COPY, reports);
        public final Examiner examiner;
        final OwnCluster own;
        public final ClusterChoice clusters;
        final RetentionCheck retention;
        final LockedChange change;
        final Finder finder;

        Run(CopyChecker checker) {
            examiner = new Examiner(catalog, JournalBases.NONE, () -> checker, reports);
            own = new OwnCluster(self, () -> etcd, catalog, examiner);
            clusters = new ClusterChoice(own, examiner, reports);
            retention = new RetentionCheck(catalog, own, examiner, self.name(), clock);
            change = new LockedChange(lock, stores, own, records, clock, reports);
            finder = new Finder(catalog, _ -> Moment.Journals.NONE, clusters, host, reports);
        }
    }

    public Run run() {
        return new Run(checker);
    }

    public Save save(EtcdSettings etcd, List<Destination> destinations) {
        return save(client(etcd), destinations);
    }

    public Save save(Datastore datastore, List<Destination> destinations) {
        Run run = run();
        var judge = new Judge(self, run.examiner.baselines(), clock, reports);
        var prune = new Prune(destinations, run.retention, run.change, reports);
        return new Save(
                datastore,
                run.catalog,
                checker.scratch(),
                judge,
                () -> DirectoryLock.tryAcquire(Programs.unchecked(() -> Files.createDirectories(node.lockTarget())))
                        .orElseThrow(),
                prune,
                run.change,
                clock,
                reports);
    }

    public void onDisk(String name, byte[] content, Summary summary) {
        onDisk(name, content);
        Programs.write(
                stores.local().directory().resolve("." + name + SummaryJson.SUFFIX),
                Json.compact(SummaryJson.of(summary)));
    }

    /** A file in the directory that an earlier release or a server could have written. */
    public void onDisk(String name, BoltFile database) {
        onDisk(name, database.snapshot());
    }

    /** As {@code save --prune} does an hour from now, in every store. */
    public Outcome saveAndKeep(int count, EtcdSettings etcd) {
        clock.advance(Duration.ofHours(1));
        return save(etcd, under(keeping(count), stores.all())).run(new Save.Request("a", List.of(), true, false));
    }

    public Prune prune(List<Destination> destinations) {
        return prune(destinations, checker);
    }

    public Prune prune(List<Destination> destinations, CopyChecker checker) {
        Run run = new Run(checker);
        return new Prune(destinations, run.retention, run.change, reports);
    }

    public Delete delete() {
        return new Delete(stores, run().change, reports);
    }

    public Upload upload(List<Destination> destinations) {
        Run run = run();
        return new Upload(destinations, run.retention, checker, run.change, reports);
    }

    public Verify.Result verify(SnapshotFilter wanted, String... arguments) {
        return verify().run(List.of(arguments), wanted, Database.Depth.PAGES, _ -> {});
    }

    public Verify verify() {
        Run run = run();
        return new Verify(run.finder, checker, run.examiner, reports);
    }

    public Download download() {
        return new Download(opener(), node);
    }

    public Opener opener() {
        Run run = run();
        return new Opener(run.finder, checker, run.examiner, client(etcdAt()), headroom, clock, reports);
    }

    public List<Freshness> status(SnapshotFilter wanted, Duration maxAge) {
        Run run = run();
        return new StatusCheck(run.catalog, run.clusters, clock, reports).run(wanted, maxAge, false);
    }

    public void onDisk(String... names) {
        Stream.of(names).forEach(name -> onDisk(name, Samples.contentFor(name)));
    }

    public void onDisk(String name, byte[] content) {
        Programs.write(stores.local().directory().resolve(name), content);
    }

    public void everywhere(String... names) {
        onDisk(names);
        s3.holding(List.of(names), OURS);
        vault.holding(List.of(names), OURS);
    }

    public List<String> files() {
        return TestNode.namesButSummariesIn(stores.local().directory());
    }

    public EtcdSettings etcdAt(String... urls) {
        return etcdAt(Duration.ofMinutes(1), urls);
    }

    /** The {@code limit} is on each request. A member without a leader is given twice that to find one. */
    public EtcdSettings etcdAt(Duration limit, String... urls) {
        Pki.Identity client = Pki.SHARED.identity("/CN=etcd-client");
        return new EtcdSettings(
                node.distribution(),
                List.of(urls),
                new EtcdAccess.Tls(
                        Optional.of(Pki.SHARED.ca()),
                        Optional.of(new EtcdAccess.Identity(client.certificate(), client.key())),
                        false),
                Optional.empty(),
                new EtcdAccess.Timeouts(limit, limit, Duration.ofMinutes(1)));
    }

    public EtcdClient client(EtcdSettings etcd) {
        return new EtcdClient(() -> etcd.access(reports), host, reports);
    }
}
