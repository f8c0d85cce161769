package io.etcdsnapshot.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.KeyValue;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.DatabaseHead;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.ChainListing;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.journal.format.ClockStep;
import io.etcdsnapshot.journal.format.Item;
import io.etcdsnapshot.journal.format.Position;
import io.etcdsnapshot.journal.format.SealedFile;
import io.etcdsnapshot.journal.format.Segment;
import io.etcdsnapshot.journal.format.SegmentFile;
import io.etcdsnapshot.journal.format.SegmentFormat;
import io.etcdsnapshot.scratch.GrowingFile;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.Layout;
import io.etcdsnapshot.store.StoreSite;
import io.etcdsnapshot.store.blob.BlobFolder;
import io.etcdsnapshot.store.directory.DirectoryBlobs;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Reports;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.text.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A made-up journal, of a cluster whose every change and time a test chooses. Times are in seconds from its start. */
public final class Script {
    public static final Instant START = Instant.parse("2026-03-01T14:00:00Z");

    public final Machine machine = new Machine();
    public final Path snapshots = Programs.newDirectory();
    public final Path share = Programs.newDirectory();

    private final List<JournalFolder> folders = new ArrayList<>(List.of(folder(StoreId.LOCAL, snapshots)));
    private final Map<String, Long> versions = new HashMap<>();
    private final ByteArrayOutputStream tail = new ByteArrayOutputStream();
    private BoltFile state;
    private String cluster = ClusterId.NONE;
    private long revision = 1;
    private long chains;
    private long steps;
    private ChainId chain;
    private Segment.Header header;

    /** One whose store {@code nas} gets each file as the disk does. */
    public Script() {
        this(new StoresConfig());
        folders.add(folder(new StoreId("nas"), share));
        new StoresConfig().with("nas", "dir: " + share).on(machine);
    }

    /** One whose stores get nothing but what {@link #tendUntil} sends them. */
    public Script(StoresConfig stores) {
        state = new BoltFile().withMember("cp1", "https://cp1.test:2380");
        machine.environment.put("TMPDIR", Programs.newDirectory().toString());
        stores.on(machine);
    }

    private static JournalFolder folder(StoreId id, Path store) {
        var directory = new DirectoryBlobs(
                store, store.toString(), true, new Headroom(Optional.of(0L)), "cp1", Clock.systemUTC());
        return JournalFolder.in(new StoreSite(
                id, BlobFolder.direct(directory), Layout.apart(store), "cp1", Clock.systemUTC(), new Reports()));
    }

    public JournalFolder shareFolder() {
        return folders.get(1);
    }

    public static Instant at(double seconds) {
        return START.plusMillis(Math.round(seconds * 1000));
    }

    public static Revision put(long number, String key, String value, long version) {
        byte[] row = KeyValue.newBuilder()
                .setKey(ByteString.copyFromUtf8(key))
                .setCreateRevision(number)
                .setModRevision(number)
                .setVersion(version)
                .setValue(ByteString.copyFromUtf8(value))
                .build()
                .toByteArray();
        return new Revision(number, List.of(new Revision.Write(false, row, 0)));
    }

    public static Revision deletion(long number, String key) {
        return new Revision(
                number,
                List.of(new Revision.Write(
                        true,
                        KeyValue.newBuilder()
                                .setKey(ByteString.copyFromUtf8(key))
                                .build()
                                .toByteArray(),
                        0)));
    }

    /** What follows is of a new etcd, which holds nothing. */
    public Script wiped() {
        state = new BoltFile().withMember("cp1", "https://cp1.test:2380");
        revision = 1;
        cluster = ClusterId.NONE;
        versions.clear();
        return this;
    }

    /** What follows is of a new etcd, which holds the cluster with this id. */
    public Script ofCluster(String id) {
        wiped().cluster = id;
        return unseen("/registry/namespaces/kube-system", BoltFile.namespace(id));
    }

    /** A write that the journal misses. */
    public Script unseen(String key, String value) {
        var _ = apply(put(revision + 1, key, value, versions.merge(key, 1L, Long::sum)));
        return this;
    }

    private Revision apply(Revision next) {
        Revision.Write write = next.writes().getFirst();
        state.row("key", BoltFile.revisionKey(++revision, write.isDeletion() ? "t" : ""), write.row());
        return next;
    }

    /** Begins a chain that continues none. */
    public Script begin(int second, String gap) {
        seal();
        Database base = state.opened();
        long digest = Programs.unchecked(() -> DatabaseHead.of(base.source(), base.size()))
                .digest();
        return chain(second, gap, Segment.Header.first(new Position(revision, at(second), Instant.EPOCH), digest));
    }

    /** Begins one that continues the last. */
    public Script rotate(int second) {
        return chain(second, "", seal().header);
    }

    private Script chain(int second, String gap, Segment.Header first) {
        chain = ChainId.fresh(at(second), "cp1");
        header = first;
        byte[] note = new ChainNote("the-journal", ++chains, 1, 0, gap).bytes();
        for (JournalFolder folder : folders) {
            folder.put(chain.note(), note);
            // As release 2 wrote it, which called each base good.
            storeBase(
                    folder,
                    chain.baseName(revision, at(second)),
                    state.snapshot(),
                    Samples.origin("cp1", cluster, ""),
                    new Summary.State(revision, versions.size()));
        }
        tail.writeBytes(SegmentFormat.start(header));
        return seal();
    }

    public static void storeBase(
            JournalFolder folder, SnapshotName name, byte[] snapshot, Origin origin, Summary.State state) {
        Fingerprint fingerprint = Programs.unchecked(() -> Format.PLAIN.read(
                new ByteArrayInputStream(snapshot), OptionalLong.empty(), OutputStream.nullOutputStream(), _ -> {}));
        var summary = new Summary(origin, "1", "", Optional.of(state), true, true, fingerprint, List.of());
        Path file = Programs.write(Programs.newDirectory().resolve("base"), snapshot);
        var _ = folder.bases().put(name.plain(), GrowingFile.whole(file, summary), new Marks(origin, Map.of()));
    }

    public Script put(double second, String key, String value) {
        return add(new Item.Arrival(
                apply(put(revision + 1, key, value, versions.merge(key, 1L, Long::sum))), at(second)));
    }

    public Script delete(double second, String key) {
        versions.remove(key);
        return add(new Item.Arrival(apply(deletion(revision + 1, key)), at(second)));
    }

    /** The clock jumps from one second to another. */
    public Script step(double before, double after) {
        steps++;
        folders.forEach(new ClockStep(chain, START, steps, revision, at(before), at(after))::writeTo);
        return this;
    }

    public Script mark(double second) {
        return add(new Item.Mark(at(second)));
    }

    private Script add(Item item) {
        if (tail.size() == 0) {
            tail.writeBytes(SegmentFormat.start(header));
        }
        tail.writeBytes(SegmentFormat.of(item));
        return this;
    }

    public Script seal() {
        if (tail.size() > 0) {
            byte[] sealed = Samples.withChecksum(tail.toByteArray());
            Segment segment = Programs.unchecked(() -> SegmentFormat.read(sealed, Segment.Visitor.NONE));
            folders.forEach(folder -> SealedFile.seal(folder, new SegmentFile.Tail(chain, segment, sealed)));
            header = segment.next();
            tail.reset();
        }
        return this;
    }

    /** Seals so many segments of one second each, in which the key is set to the number of that second. */
    public Script tick(int firstSecond, int count, String key) {
        IntStream.range(firstSecond, firstSecond + count)
                .forEach(second ->
                        put(second, key, "at " + second).mark(second + 0.5).seal());
        return this;
    }

    /** Runs the real journal, which finds no etcd, but rolls up and serves the stores all the same. */
    public Result tendUntil(BooleanSupplier done, Object... flags) {
        Machine.Running journal = startJournal(flags);
        try (Task<Result> _ = journal.task()) {
            Programs.await("the journal's upkeep", done);
        }
        return journal.finish();
    }

    public Result tendUntilItSays(String words, Object... flags) {
        Machine.Running journal = startJournal(flags);
        try (Task<Result> _ = journal.task()) {
            journal.awaitWords(words);
        }
        return journal.finish();
    }

    private Machine.Running startJournal(Object... flags) {
        return machine.start(
                "journal",
                "--distro=etcd",
                "--dir",
                snapshots,
                "--keep=9000d",
                "--endpoints=127.0.0.1:" + Programs.freePort(),
                List.of(flags));
    }

    /** Returns the way to put the node's journal back to what it is now. */
    public Runnable image() {
        Path image = Programs.copyOf(snapshots);
        Segment.Header then = seal().header;
        return () -> {
            Programs.run("rm", "--recursive", snapshots.resolve(".journal")).succeeded();
            Programs.run("cp", "--recursive", image.resolve(".journal"), snapshots)
                    .succeeded();
            header = then;
            revision = then.start().revision();
        };
    }

    /** Each as its kind, its revisions and its reason. */
    public List<String> spans(String store) {
        return run("status", "--store", store, "-o=json")
                .json()
                .at("/journal/0/spans")
                .valueStream()
                .map(span -> "%s %s-%s %s"
                        .formatted(
                                span.path("kind").asText(),
                                span.path("fromRevision"),
                                span.path("toRevision"),
                                span.path("reason").asText())
                        .strip())
                .toList();
    }

    /** The files of segments in a directory store, each as its folder and its numbers. */
    public static List<String> layout(Path store) {
        return layout(Programs.run("find", store, "-ignore_readdir_race", "-type", "f")
                .out()
                .lines()
                .toList());
    }

    /** The same, of some paths. */
    public static List<String> layout(List<String> paths) {
        Pattern form = Pattern.compile(".*\\.journal/(rolls/)?[^/_]+[/_](\\d+/)?(?:(\\d{10})_)?(\\d{10})-[^/]*");
        return paths.stream()
                .map(form::matcher)
                .filter(Matcher::matches)
                .sorted(comparing((Matcher path) -> path.group(4)).thenComparing(path -> path.group()))
                .map(path -> (path.group(1) != null ? "rolls " : path.group(2) != null ? "batch " : "chain ")
                        + (path.group(3) == null ? "" : Long.parseLong(path.group(3)) + "-")
                        + Long.parseLong(path.group(4)))
                .toList();
    }

    /** Whether an index has the base of each of so many chains, and the rolls of all but the last. */
    public static boolean tellsAll(TestBucket bucket, String index, long chains) {
        JsonNode json = Json.parse(bucket.minio()
                .mc("cat", "m/" + bucket.name() + "/prod/" + index)
                .out()
                .getBytes(UTF_8));
        return json.findValues("pagesChecked").size() == chains
                && json.findValues("rolls").stream()
                                .filter(not(JsonNode::isEmpty))
                                .count()
                        == chains - 1;
    }

    /** Stores an ordinary snapshot of the state so far. */
    public String save(int second) {
        String name = "on-demand-cp1-" + at(second).getEpochSecond();
        Programs.write(snapshots.resolve(name), state.snapshot());
        return name;
    }

    public List<Chain> chains() {
        return ChainListing.of(folders.getFirst(), _ -> true, ChainListing.Depth.ALL)
                .chains();
    }

    /** The files in a store whose names start so, in order. */
    public static List<Path> files(Path store, String start) {
        return Programs.run("find", store, "-type", "f", "-name", start + "*")
                .out()
                .lines()
                .sorted()
                .map(Path::of)
                .toList();
    }

    public Result run(Object... arguments) {
        return machine.run("--distro=etcd", "--dir", snapshots, List.of(arguments));
    }
}
