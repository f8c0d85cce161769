package io.etcdsnapshot.journal.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.journal.format.Item;
import io.etcdsnapshot.journal.format.Position;
import io.etcdsnapshot.journal.format.SealedFile;
import io.etcdsnapshot.journal.format.Segment;
import io.etcdsnapshot.kube.object.Heartbeats;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.Layout;
import io.etcdsnapshot.store.StoreFormat;
import io.etcdsnapshot.store.StoreSite;
import io.etcdsnapshot.store.blob.BlobFolder;
import io.etcdsnapshot.store.directory.DirectoryBlobs;
import io.etcdsnapshot.store.local.JournalDirectory;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Reports;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A node whose journal is recorded and rolled up by the real code, from made-up writes, on a clock that runs as fast as that. */
final class SimulatedNode {
    private static final int OBJECTS = 5000;
    private static final String KUBE_SYSTEM = "/registry/namespaces/kube-system";

    final String name;
    final Path snapshots = Programs.newDirectory();

    private final Reports reports = new Reports();
    private final JournalDisk disk;
    private final RollUp rollUp;
    private final Heartbeats heartbeats = new Heartbeats();
    private final Map<String, Revision> newest = new HashMap<>();
    private final Map<String, Long> versions = new HashMap<>();

    /** Every node of the cluster sees the same writes. */
    private final Random random = new Random(1);

    private Optional<Consumer<SealedFile>> toStore = Optional.empty();
    private Runnable compare = () -> {};
    private Instant now;
    private long revision = 1;
    private ChainNote note;
    private Recorder recorder;

    SimulatedNode(String name, Instant start) {
        this.name = name;
        this.now = start;
        this.disk = new JournalDisk(
                new JournalDirectory(snapshots.resolve(JournalFolder.NAME), name, Clock.systemUTC(), reports),
                name,
                reports);
        this.rollUp = new RollUp(disk);
        this.note = new ChainNote("journal-of-" + name, 0, 1, 0, "");
        var _ = apply(KUBE_SYSTEM, BoltFile.namespace("generated"));
        IntStream.range(0, OBJECTS).forEach(i -> apply(keyOf(i), configMap(i)));
    }

    /** For the parts of a journal that take none. */
    static Bases basesOn(JournalDisk disk, DiskBudget budget, Reports reports) {
        return new Bases(
                disk,
                new ScratchSpace(List.of(Programs.newDirectory()), new Headroom(Optional.empty())),
                budget,
                () -> {
                    throw new AssertionError("no base is taken from an etcd");
                },
                new ClockWatch(disk.folder(), Clock.systemUTC(), System::nanoTime, ""),
                reports);
    }

    /** From now on, each file goes there as soon as it is made, as it would from a running journal. */
    void sendTo(Path appendOnly) {
        var id = new StoreId("vault");
        var terms =
                new StoreFormat(StoreFormat.Compression.ZSTD, Optional.empty(), StoreFormat.Keys.LEFT_OUT, true, false);
        var headroom = new Headroom(Optional.of(0L));
        Clock clock = Clock.systemUTC();
        var site = new StoreSite(
                id,
                BlobFolder.direct(new DirectoryBlobs(appendOnly, appendOnly.toString(), true, headroom, name, clock)),
                Layout.apart(appendOnly),
                name,
                clock,
                reports);
        var route = new StoreRoute(
                JournalFolder.in(site),
                new Stores(disk.folder().bases(), List.of(site.store()), Map.of(id, terms), Set.of()),
                Optional::empty);
        Bases bases = basesOn(
                disk,
                new DiskBudget(
                        new DiskReserve(snapshots, () -> 0, 0, headroom, Distro.ETCD, DiskReserve.Neighbour.NONE),
                        Optional.empty(),
                        () -> 0),
                reports);
        var uploader = new SegmentUploader(route, disk);
        var mirror = new StoreMirror(route, uploader, bases);
        var baseUploader = new BaseUploader(route, uploader, bases);
        toStore = Optional.of(file -> uploader.send(note, file));
        compare = () -> {
            Runnable rolls = () -> mirror.compare(() -> {}, new Expiry(Instant.MIN, 1));
            rolls.run();
            baseUploader.sendMissing(rolls);
        };
    }

    /** Each second, one ConfigMap of 1.2 KiB changes, beside the heartbeats. */
    SimulatedNode busyFor(int days) {
        return runFor(days, second -> {
            int changed = random.nextInt(OBJECTS);
            write(keyOf(changed), configMap(changed));
            beat(second);
        });
    }

    SimulatedNode quietFor(int days) {
        return runFor(days, this::beat);
    }

    private SimulatedNode runFor(int days, IntConsumer writes) {
        for (int day = 0; day < days; day++) {
            beginChain();
            for (int second = 0; second < Duration.ofDays(1).toSeconds(); second++) {
                now = now.plusSeconds(1);
                var _ = recorder.tend();
                writes.accept(second);
                recorder.add(new Item.Mark(now));
            }
        }
        var _ = recorder.seal();
        return this;
    }

    /** What three nodes, two controllers and an API server write when nothing happens. */
    private void beat(int second) {
        write("/registry/leases/kube-system/controller-" + second % 2, lease());
        int node = second % 10;
        if (node < 3) {
            write("/registry/leases/kube-node-lease/n" + node, lease());
            write("/registry/masterleases/10.0.0." + node, lease());
        }
        if (second % 100 == 0) {
            String which = "n" + second / 100 % 3;
            write("/registry/minions/" + which, """
                    {"apiVersion":"v1","kind":"Node","metadata":{"name":"%s"},
                     "status":{"conditions":[{"type":"Ready","status":"True","lastHeartbeatTime":"%s"}]}}""".formatted(which, now));
        }
        if (second % 300 == 0) {
            write("compact_rev_key", Long.toString(revision));
            write("/registry/events/default/probe", lease());
        }
    }

    private String lease() {
        return "{\"apiVersion\":\"coordination.k8s.io/v1\",\"kind\":\"Lease\",\"metadata\":{},\"spec\":{\"renewTime\":\""
                + now + "\"}}";
    }

    private static String keyOf(int object) {
        return "/registry/configmaps/default/app-" + object;
    }

    private String configMap(int object) {
        byte[] noise = new byte[100];
        random.nextBytes(noise);
        return "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{\"name\":\"app-" + object
                + "\",\"namespace\":\"default\"},\"data\":{\"new\":\""
                + HexFormat.of().formatHex(noise) + "\",\"old\":\""
                + ("setting-" + object + " ").repeat(70) + "\"}}";
    }

    private Revision apply(String key, String value) {
        Revision next = Script.put(++revision, key, value, versions.merge(key, 1L, Long::sum));
        newest.put(key, next);
        return next;
    }

    private void write(String key, String value) {
        recorder.add(new Item.Arrival(apply(key, value), now));
    }

    private void beginChain() {
        Segment.Header first = note.number() == 0
                ? Segment.Header.first(new Position(revision, now, Instant.EPOCH), Revision.UNKNOWN)
                : recorder.seal();
        var chain = ChainId.fresh(now, name);
        note = note.next();
        disk.note(chain, note);
        JournalDisk.Sealing empty = disk.storeEmpty(chain, first);
        sealed(empty);
        recorder = new Recorder(
                disk,
                chain,
                empty.segment().next(),
                new JournalIntervals(Duration.ofSeconds(10), Duration.ofDays(1), Duration.ofDays(7)).sealAfter(),
                heartbeats::isOnlyHeartbeats,
                () -> TimeUnit.MILLISECONDS.toNanos(now.toEpochMilli()),
                this::sealed);
        Script.storeBase(
                disk.folder(),
                chain.baseName(revision, now),
                snapshot(),
                origin(),
                new Summary.State(revision, newest.size()));
        tend();
    }

    /** The state so far, with its history compacted away. */
    byte[] snapshot() {
        var file = new BoltFile().withMember(name, "https://" + name + ".test:2380");
        newest.values()
                .forEach(last -> file.row(
                        "key",
                        BoltFile.revisionKey(last.number(), ""),
                        last.writes().getFirst().row()));
        Stream.of("scheduledCompactRev", "finishedCompactRev")
                .forEach(key -> file.row("meta", key.getBytes(UTF_8), BoltFile.revisionKey(revision, "")));
        return file.snapshot();
    }

    private Origin origin() {
        var etcd = new EtcdIdentity(
                "1", List.of(new Member(1, "n1", List.of("https://n1.test:2380"))), 2379, "0123456789abcdef", name);
        return new Origin("etcd", name, ClusterId.of("generated", etcd), "");
    }

    private void sealed(JournalDisk.Sealing sealing) {
        toStore.ifPresent(store -> store.accept(sealing.file()));
        if (sealing.file().name().last() == sealing.file().name().batch()) {
            tend();
        }
    }

    private void tend() {
        var _ = rollUp.run(disk.chains());
        compare.run();
    }
}
