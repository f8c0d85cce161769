package io.etcdsnapshot.drill;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.check.Evidence;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.database.Amendment;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.EtcdVersion;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.database.RaftStart;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.distribution.RestoreTarget;
import io.etcdsnapshot.etcd.EtcdConnection;
import io.etcdsnapshot.etcd.MemberStatus;
import io.etcdsnapshot.inspect.Census;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.KeySearch;
import io.etcdsnapshot.kine.SqliteFiles;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.read.Opener;
import io.etcdsnapshot.read.PassedOver;
import io.etcdsnapshot.read.Point;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.restore.Check;
import io.etcdsnapshot.restore.ClusterProbe;
import io.etcdsnapshot.restore.InitialCluster;
import io.etcdsnapshot.restore.NewData;
import io.etcdsnapshot.restore.Preflight;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Rehearses a restore in scratch space, and changes nothing on the node. */
public final class Drill {
    private static final RaftStart ALONE = RaftStart.of(Map.of(TrialEtcd.NAME, List.of(TrialEtcd.PEER_URL)), "drill");

    private final Settings settings;
    private final Stores stores;
    private final Opener opener;
    private final ClusterProbe probe;
    private final KeySearch keySearch;
    private final Evidence evidence;
    private final Host host;
    private final Reporter reporter;

    public Drill(
            Settings settings,
            Stores stores,
            Opener opener,
            ClusterProbe probe,
            KeySearch keySearch,
            Evidence evidence,
            Host host,
            Reporter reporter) {
        this.keySearch = keySearch;
        this.evidence = evidence;
        this.settings = settings;
        this.stores = stores;
        this.opener = opener;
        this.probe = probe;
        this.host = host;
        this.reporter = reporter;
    }

    /**
     * Rehearses with one snapshot, or with one of each store.
     *
     * @param snapshot the newest good one of each store if it is absent
     * @param program the etcd to boot; the one on the PATH, if any, if it is absent
     * @param unattended whether to pass over the stores whose key is kept away from this node, as it should be
     */
    public Drills run(Optional<String> snapshot, SnapshotFilter wanted, Optional<Path> program, boolean unattended) {
        if (program.filter(file -> !Files.isRegularFile(file) || !Files.isExecutable(file))
                .isPresent()) {
            throw Failure.usage("--etcd-binary " + program.get() + " is not a program");
        }
        var _ = stores.only(wanted.filter().stores().stream()
                .filter(not(StoreId::isBuiltIn))
                .collect(toSet())); // A mistyped name is no failed drill.
        Set<StoreId> named = wanted.filter().stores();
        // Not every store is meant to have a given revision.
        if (snapshot.isPresent() || (named.isEmpty() && wanted.at().orElse(null) instanceof Point.Revision)) {
            DrillResult drill = new Run(snapshot.orElse("latest"), wanted, program).rehearse();
            // A file from elsewhere, or a name that is mistyped, says nothing of any store.
            return drill.source()
                            .filter(source -> evidence.isStored(source.copy()))
                            .isPresent()
                    ? kept(List.of(drill), List.of(), wanted)
                    : new Drills(List.of(drill), List.of(), List.of());
        }
        List<StoreId> chosen =
                named.isEmpty() ? storesInUse() : named.stream().sorted().toList();
        List<StoreId> open = unattended && named.isEmpty() ? thatCanBeOpened(chosen) : chosen;
        return kept(
                open.stream()
                        .map(store -> new Run("latest", wanted.in(store), program).rehearse())
                        .toList(),
                chosen.stream().filter(not(open::contains)).toList(),
                wanted);
    }

    /** Leaves each result in its store, and finds what neither this drill nor any before it has shown. */
    private Drills kept(List<DrillResult> drills, List<StoreId> passedOver, SnapshotFilter wanted) {
        drills.stream()
                .filter(drill -> tellsOfItsStore(drill, wanted))
                .forEach(drill -> evidence.keep(
                        drill.store(),
                        drill.asEvidence(host.clock().instant(), settings.node().name())));
        List<Origin> taken = drills.stream().map(DrillResult::origin).toList();
        Stream<Drills.Unproved> notBooted = drills.stream()
                .filter(drill -> drill.passed() && !drill.booted())
                .filter(drill -> evidence.lastIn(drill.store(), List.of(drill.origin()))
                        .booted()
                        .isEmpty())
                .map(drill -> new Drills.Unproved(drill.store(), Drills.Claim.BOOTS));
        Stream<Drills.Unproved> notOpened = passedOver.stream()
                .filter(store -> evidence.lastIn(store, taken).drilled().isEmpty())
                .map(store -> new Drills.Unproved(store, Drills.Claim.OPENS));
        return new Drills(
                drills, passedOver, Stream.concat(notBooted, notOpened).toList());
    }

    /** One that has found no snapshot may only have been asked for the wrong one, or been given no key. */
    private boolean tellsOfItsStore(DrillResult drill, SnapshotFilter wanted) {
        return drill.source().isPresent()
                || !(drill.misused()
                        || wanted.filter().series().isPresent()
                        || wanted.cluster().isPresent()
                        || wanted.at().isPresent()
                        || (settings.identityFiles().isEmpty() && evidence.isEncrypted(drill.store())));
    }

    /** If that would leave none, they all stay: a drill of nothing must not pass. */
    private List<StoreId> thatCanBeOpened(List<StoreId> all) {
        List<StoreId> closed = all.stream()
                .filter(id -> settings.identityFiles().isEmpty()
                        && stores.formatOf(stores.find(id).orElseThrow()).encrypts())
                .toList();
        if (closed.equals(all)) {
            return all;
        }
        closed.stream()
                .forEach(store -> reporter.warn(
                        "The store " + store + " is not drilled, because it is encrypted and no identity is set here."
                                + " Drill it on a machine that has the key."));
        return all.stream().filter(not(closed::contains)).toList();
    }

    /** A machine that only has a bucket's settings is not expected to have snapshots of its own. */
    private List<StoreId> storesInUse() {
        return stores.all().stream()
                .skip(settings.hasOnlyRemoteStores() ? 1 : 0)
                .map(Store::id)
                .toList();
    }

    /** One snapshot's way through the stages. A check that fails does not keep the later stages from telling their part. */
    private final class Run {
        private final String snapshot;
        private final SnapshotFilter wanted;
        private final Optional<Path> named;
        private final List<DrillResult.Stage> stages = new ArrayList<>();
        private String stage = "fetch";
        private long since = System.nanoTime();

        Run(String snapshot, SnapshotFilter wanted, Optional<Path> named) {
            this.snapshot = snapshot;
            this.wanted = wanted;
            this.named = named;
        }

        DrillResult rehearse() {
            Optional<Verification.Intact> source = Optional.empty();
            List<PassedOver> passedOver = List.of();
            boolean misused = false;
            try (DrillDirectory scratch = DrillDirectory.create(settings.node(), host, reporter);
                    OpenSnapshot staged = opener.toRestore(snapshot, wanted, scratch.path())) {
                source = Optional.of(staged.verified());
                passedOver = staged.passedOver();
                fetched(staged);
                Preflight preflight = check(staged, scratch.path());
                tryOut(preflight, staged.file(), scratch.path().resolve("data"));
            } catch (IOException e) {
                end(
                        DrillResult.Result.FAILED,
                        Failure.cannot("write", "the data directory", e).sentence());
            } catch (Failure e) {
                if (e.kind() == Failure.Kind.USAGE
                        && stages.isEmpty()
                        && wanted.filter().stores().isEmpty()) {
                    throw e;
                }
                misused = e.kind() == Failure.Kind.USAGE;
                end(DrillResult.Result.FAILED, e.sentence());
            }
            StoreId store = source.map(intact -> intact.copy().store())
                    .or(() -> wanted.filter().stores().stream().sorted().findFirst())
                    .orElse(new StoreId("any"));
            return new DrillResult(store, source, misused, passedOver, List.copyOf(stages));
        }

        private void fetched(OpenSnapshot staged) {
            Verification.Intact source = staged.verified();
            if (!staged.suspicions().isEmpty()) {
                end(DrillResult.Result.FAILED, "it is suspect, because " + Suspicion.clause(staged.suspicions()));
            } else if (!staged.unlisted().isEmpty()) {
                end(DrillResult.Result.FAILED, staged.unlisted().getFirst().sentence());
            } else {
                end(
                        DrillResult.Result.OK,
                        Text.bytes(staged.size())
                                + (source.pageReport() instanceof PageReport.Sound
                                        ? "; its checksum and its pages hold"
                                        : "; its checksum holds, but its pages were not checked"));
            }
        }

        private Preflight check(OpenSnapshot staged, Path scratch) {
            stage = Check.Subject.LAYOUT.word();
            var preflight = new Preflight(
                    settings,
                    settings.node().distribution().restoreTarget(RestoreTarget.Options.LOOKING, host, reporter),
                    staged,
                    reporter);
            Optional<EtcdDataDir> site = preflight.target().site();
            check(
                    Check.Subject.LAYOUT,
                    () -> site.map(here -> {
                        preflight.target().requireReplaceable();
                        settings.node()
                                .distribution()
                                .identity()
                                .ifPresent(own -> InitialCluster.of(
                                        preflight.source().members(), Optional.of(own), InitialCluster.Choice.NONE));
                        return Check.passed(
                                Check.Subject.LAYOUT,
                                "a restore could replace the data in "
                                        + settings.etcd()
                                                .sqlite()
                                                .map(SqliteFiles::database)
                                                .orElse(here.dataDir()));
                    }));
            check(
                    Check.Subject.VERSION,
                    () -> Optional.of(preflight.version(preflight.etcdHere(Optional.empty(), named, probe.ask(site)))));
            check(Check.Subject.ROOM, () -> site.map(here -> room(preflight, Trees.nearest(here.dataDir()), scratch)));
            boolean keysFit =
                    check(Check.Subject.TOKEN, preflight::token) && check(Check.Subject.SECRETS, preflight::secrets);
            decodeObjects(staged, preflight, keysFit);
            return preflight;
        }

        private void decodeObjects(OpenSnapshot staged, Preflight preflight, boolean keysFit) {
            stage = ObjectCheck.STAGE;
            KeySearch keys = preflight.keysTried().map(keySearch::and).orElse(keySearch);
            // A plain etcd may have more keys than are worth the memory.
            boolean hasCluster = preflight.contents().kubeSystem().isPresent();
            try (ClusterState state = ClusterState.of(
                    _ -> staged.lent(),
                    key -> hasCluster || KeyPrefix.USUAL.pathOf(key).isPresent(),
                    keys)) {
                if (state.isKubernetes()) {
                    ObjectCheck check = ObjectCheck.of(Census.of(state), keysFit);
                    end(check.result(), check.detail());
                }
            }
        }

        /** Our own scratch file will be gone by the time of a restore. */
        private Check room(Preflight preflight, Path directory, Path scratch) {
            try {
                return preflight.room(
                        directory, Files.getFileStore(directory).equals(Files.getFileStore(scratch)), false);
            } catch (IOException e) {
                throw Failure.cannot("read", directory, e);
            }
        }

        /** Returns false if it fails. */
        private boolean check(Check.Subject subject, Supplier<Optional<Check>> check) {
            stage = subject.word();
            try {
                check.get()
                        .ifPresent(found ->
                                end(found.made() ? DrillResult.Result.OK : DrillResult.Result.SKIPPED, found.detail()));
                return true;
            } catch (Failure e) {
                end(DrillResult.Result.FAILED, e.problem());
                return false;
            }
        }

        /** The revision is not raised, so that etcd's figures are those that {@code verify} gives for the file. */
        private void tryOut(Preflight preflight, ScratchFile file, Path dataDir) throws IOException {
            stage = "build";
            Optional<EtcdVersion> tooNew = preflight.written().filter(EtcdVersion::isTooNew);
            if (tooNew.isPresent()) {
                end(DrillResult.Result.SKIPPED, "this release cannot write a data directory for etcd " + tooNew.get());
                return;
            }
            Optional<Path> program = named.or(() -> Program.find("etcd", host));
            OptionalLong hash = program.isPresent() ? hashOf(file) : OptionalLong.empty();
            NewData.member(
                    file,
                    new Amendment().withoutAlarms().withoutLogins(),
                    ALONE,
                    TrialEtcd.NAME,
                    dataDir.resolve("member"),
                    Optional.empty());
            end(DrillResult.Result.OK, "wrote a data directory in scratch space");

            stage = DrillResult.BOOT;
            Optional<String> obstacle = program.isEmpty()
                    ? Optional.of("there is no etcd on the PATH (--etcd-binary can name one)")
                    : unfit(program.get(), preflight.written());
            if (obstacle.isPresent()) {
                end(named.isPresent() ? DrillResult.Result.FAILED : DrillResult.Result.SKIPPED, obstacle.get());
                return;
            }
            try (var etcd = new TrialEtcd(program.orElseThrow(), dataDir, host, reporter)) {
                MemberStatus status = etcd.awaitAnswer();
                end(DrillResult.Result.OK, "etcd " + status.version() + " started on it");
                stage = "compare";
                end(DrillResult.Result.OK, etcd.ask(connection -> compare(connection, preflight.contents(), hash)));
            }
        }

        private static Optional<String> unfit(Path program, Optional<EtcdVersion> written) {
            Optional<EtcdVersion> version = EtcdVersion.of(program);
            if (version.isEmpty()) {
                return Optional.of(program + " does not say which version of etcd it is");
            }
            return written.filter(version.get()::isOlderThan)
                    .map(needed -> program + " is etcd " + version.get() + ", and the snapshot needs " + needed);
        }

        private void end(DrillResult.Result result, String detail) {
            long now = System.nanoTime();
            stages.add(new DrillResult.Stage(stage, result, detail, Duration.ofNanos(now - since)));
            since = now;
        }
    }

    private static OptionalLong hashOf(ScratchFile snapshot) throws IOException {
        try (FileChannel file = snapshot.open()) {
            return Database.inSnapshot(file::read, file.size()).examine(Database.Depth.HASHES)
                            instanceof PageReport.Sound sound
                    ? sound.hashes().orElseThrow().keyValues()
                    : OptionalLong.empty();
        }
    }

    /** It asks at the snapshot's own revision, since a lease may have run out by now. Past three million keys, the file has no exact figures. */
    private static String compare(EtcdConnection etcd, Contents file, OptionalLong hash) {
        long revision = file.revision();
        if (etcd.status().revision() < revision) {
            throw Failure.of("etcd is at revision " + etcd.status().revision() + ", and the file at " + revision);
        }
        long keys = etcd.keysAt(revision);
        if (hash.isEmpty()) {
            if (Math.abs(keys - file.keys()) > file.keys() / 100) {
                throw Failure.of("etcd serves " + Text.count(keys, "key") + ", and the file has about " + file.keys());
            }
            return "etcd serves " + Text.count(keys, "key") + ", which is too many to compare exactly, or to hash";
        }
        // Some versions refuse to hash at the very revision of a compaction, unless it is asked for as the newest.
        long served = etcd.hashAt(revision == file.compacted() ? 0 : revision);
        if (keys != file.keys() || served != hash.getAsLong()) {
            throw Failure.of("etcd serves " + Text.count(keys, "key") + " with HashKV " + served + ", and the file has "
                    + file.keys() + " with " + hash.getAsLong());
        }
        return "etcd serves the file's " + Text.count(keys, "key") + " at revision " + revision
                + ", with the file's HashKV " + served;
    }
}
