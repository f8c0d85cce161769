package io.etcdsnapshot.database;

import static io.etcdsnapshot.testbed.BoltFile.source;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.database.bolt.Slice;
import io.etcdsnapshot.database.bolt.Window;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DatabaseTest {
    private static final int PAGE = BoltFile.PAGE;

    static PageReport examine(byte[] database) {
        return Programs.unchecked(
                () -> new Database(source(database), database.length, true).examine(Database.Depth.HASHES));
    }

    private static Contents contents(BoltFile file) {
        assertThat(examine(file.database())).isInstanceOf(PageReport.Sound.class);
        return examine(file.database()).contents().orElseThrow();
    }

    private static String problem(byte[] database) {
        PageReport pageReport = examine(database);
        assertThat(pageReport).isInstanceOf(PageReport.Broken.class);
        return ((PageReport.Broken) pageReport).problem();
    }

    /** Three levels deep, with a value that overflows its page and a row in every kind of bucket. */
    static BoltFile varied() {
        return new BoltFile()
                .withKeys(30)
                .ofCluster("c-1")
                .put("/bootstrap/2bb80d537b1d", new byte[3000])
                .put("/bootstrap/9f86d081884c", new byte[1])
                .delete("/bootstrap/9f86d081884c")
                .put("/key-1", new byte[0])
                .delete("/key-2")
                .withAlarm(1)
                .row("members", "8e9e05c52164694d", "{\"peerURLs\":[\"http://127.0.0.1:2380\"],\"name\":\"n1\"}")
                .row("members_removed", "1f", "removed")
                .row("lease", new byte[] {0, 0, 0, 0, 0, 0, 0, 7}, new byte[] {8, 7, 16, 60})
                .row("authUsers", "root", "\n\4root")
                .row("unheard-of", "a", "b");
    }

    @Test
    void theClusterIsFoundUnderAnyPrefixAndNotInANamespaceOfThatName() {
        byte[] decoy = BoltFile.namespace("a ConfigMap's").replace(" ", "").getBytes(UTF_8);
        BoltFile file = new BoltFile()
                .put(
                        "/kubernetes.io/namespaces/kube-system",
                        BoltFile.namespace("c-2").getBytes(UTF_8))
                .put("/kubernetes.io/configmaps/namespaces/kube-system", decoy);

        assertThat(contents(file).clusterId()).isEqualTo("c-2");
        assertThat(contents(file).kubeSystem().map(KubeSystem::prefix)).contains(new KeyPrefix("/kubernetes.io/"));
        assertThat(contents(new BoltFile().put("/app/namespaces/kube-system", new byte[1]))
                        .kubeSystem())
                .isEmpty();
    }

    @Test
    void theAnchorOutlastsLaterWritesAndTellsTwoHistoriesApart() {
        String anchor = contents(new BoltFile().withKeys(1)).anchor();

        assertThat(contents(new BoltFile().withKeys(9)).anchor())
                .isEqualTo(anchor)
                .isNotEmpty();
        assertThat(contents(new BoltFile().put("/other", new byte[1])).anchor()).isNotEqualTo(anchor);
        assertThat(contents(new BoltFile().withKeys(1).ofCluster("c")).anchor()).isNotEqualTo(anchor);
    }

    @Test
    void itTellsWhatTheDatabaseHolds() {
        assertThat(contents(varied()).clusterId()).isEqualTo("c-1");
        assertThat(contents(varied()))
                .usingRecursiveComparison()
                .ignoringFields("kubeSystem", "anchor")
                .isEqualTo(new Contents(
                        37,
                        0,
                        31,
                        43,
                        List.of(new Member(0x8e9e05c52164694dL, "n1", List.of("http://127.0.0.1:2380"))),
                        Set.of(Alarm.NOSPACE),
                        "",
                        DatastoreKind.ETCD,
                        Optional.empty(),
                        "",
                        Set.of("2bb80d537b1d")));
        assertThat(contents(new BoltFile()))
                .isEqualTo(new Contents(
                        1, 0, 0, 1, List.of(), Set.of(), "", DatastoreKind.ETCD, Optional.empty(), "", Set.of()));
    }

    @Test
    void aBumpIsARevisionAndNoKey() {
        byte[] bump = BoltFile.revisionKey(1000, "");
        Contents bumped = contents(new BoltFile()
                .withKeys(3)
                .row("key", bump, new byte[0])
                .row("meta", "scheduledCompactRev".getBytes(UTF_8), bump));

        assertThat(List.of(bumped.revision(), bumped.keys())).containsExactly(1000L, 3L);
    }

    @ParameterizedTest
    @ValueSource(strings = {"k8s:enc:aescbc:v1:key:secret", "k8s\0\22\177", "", "{\"metadata\":{\"uid\":\"a\\nb\"}}"})
    void aNamespaceThatCannotBeReadGivesNoIdAndIsNoDamage(String value) {
        assertThat(contents(new BoltFile()
                                .ofCluster("earlier")
                                .put("/registry/namespaces/kube-system", value.getBytes(UTF_8)))
                        .clusterId())
                .isEmpty();
    }

    @Test
    void everyPageThatIsZeroedIsNamed() {
        int pages = new BoltFile().withKeys(70).database().length / PAGE;
        for (int page = 0; page < pages; page++) {
            byte[] database = new BoltFile().withKeys(70).database();
            Arrays.fill(database, page * PAGE, (page + 1) * PAGE, (byte) 0);
            assertThat(problem(database)).startsWith("page " + page + " of its database ");
        }
    }

    /** Of six rows, the first four are on page 2 and the others on page 3. Page 4 is their branch. */
    @ParameterizedTest
    @CsvSource({
        "2, 0, 3, page 2 of its database does not bear its own number",
        "2, 8, 4, page 2 of its database is neither a branch nor a leaf",
        "3, 10, 0, page 3 of its database is empty",
        "2, 10, 3, page 2 of its database holds a row whose place or size is wrong",
        "2, 11, 9, page 2 of its database counts more rows than it has room for",
        "2, 13, 1, page 2 of its database runs past the end of the file",
        "3, 12, 1, 'page 3 of its database runs into page 4, which is in use elsewhere'",
        "2, 16, 1, page 2 of its database holds a bucket where a row belongs",
        "2, 16, 2, page 2 of its database holds a row of no known kind",
        "2, 31, 1, page 2 of its database holds a row whose place or size is wrong",
        "2, 88, 96, page 2 of its database holds a row whose key is no revision",
        "2, 97, 0, page 2 of its database holds a row of the key bucket that is garbled",
        "2, 108, 9, page 2 of its database holds a change whose revisions do not agree",
        "3, 55, 1, page 3 of its database holds a key that is out of order",
        "4, 40, 4, 'page 4 of its database points to page 4, which is in use elsewhere'",
        "4, 40, 1, 'page 4 of its database points to page 1, which cannot hold rows'",
        "4, 40, 99, 'page 4 of its database points to page 99, which cannot hold rows'",
        "5, 16, 0, page 5 of its database holds a row where only buckets belong",
        "1, 64, 77, page 1 of its database is not the meta page that belongs there"
    })
    void eachKindOfDamageGetsItsSentence(int page, int offset, int value, String sentence) {
        byte[] database = new BoltFile().withKeys(6).database();
        database[page * PAGE + offset] = (byte) value;

        assertThat(problem(database)).isEqualTo(sentence);
    }

    @ParameterizedTest
    @CsvSource({
        "members, 1f, {, a member that is garbled",
        "members, 1f, {\"id\":1e9999999999}, a member that is garbled",
        "meta, confState, {\"voters\":[1e-9999999999]}, a list of voters that is garbled",
        "members, xyz, {}, a member's id that is garbled",
        "meta, finishedCompactRev, 12, a compaction mark that is no revision",
        "meta, consistent_index, 12, a raft position that is no number",
        "lease, 12345678, '', a lease under another's id",
        "alarm, ~, '', a row of the alarm bucket that is garbled",
        "authRoles, root, '', a user or a role with no name"
    })
    void aRowThatEtcdCouldNotReadIsDamage(String bucket, String key, String value, String what) {
        assertThat(problem(new BoltFile().row(bucket, key, value).database()))
                .isEqualTo("page 3 of its database holds " + what);
    }

    @Test
    void aNumberOutOfRangeInTheNamespaceIsNoDamage() {
        BoltFile file = new BoltFile().put("/registry/namespaces/kube-system", "{\"a\":1e9999999999}".getBytes(UTF_8));

        assertThat(contents(file).clusterId()).isEmpty();
    }

    @Test
    void onlyACompactionMayLeaveAGap() {
        BoltFile file = new BoltFile().withKeys(6);
        file.bucket("key").remove(BoltFile.revisionKey(4, ""));
        byte[] mark = "scheduledCompactRev".getBytes(UTF_8);

        assertThat(problem(file.row("meta", mark, BoltFile.revisionKey(3, "")).database()))
                .endsWith("changes of revision 4 are missing");
        assertThat(contents(file.row("meta", mark, BoltFile.revisionKey(4, ""))).keys())
                .isEqualTo(5);
    }

    @Test
    void aPageCannotBeBothFreeAndInUse() {
        assertThat(problem(new BoltFile().withFreelist(2).database()))
                .isEqualTo("page 3 of its database lists page 2 as free, which it is not");
    }

    @Test
    void otherFilesAreNoDatabase() {
        assertThat(problem("a".repeat(4096).getBytes(UTF_8))).startsWith("it is no etcd database");
        assertThat(problem(new byte[0])).startsWith("it is no etcd database");
        assertThat(problem(new BoltFile().without("key").database())).endsWith("so it is not etcd's");
    }

    @Test
    void aNewerFormatIsNotCalledDamaged() {
        byte[] newerBolt = new BoltFile().database();
        newerBolt[20] = 3;
        newerBolt[PAGE + 20] = 3;
        BoltFile newerEtcd = new BoltFile().withKeys(2).row("meta", "storageVersion", "3.10.0");

        assertThat(examine(newerBolt))
                .isEqualTo(new PageReport.Unchecked("its format, that of bbolt 3, is newer than this release knows"));
        assertThat(examine(newerEtcd.database()))
                .isInstanceOf(PageReport.Unchecked.class)
                .extracting(found -> found.contents().orElseThrow().keys())
                .isEqualTo(2L);
        assertThat(examine(new BoltFile()
                        .row("meta", "storageVersion", "3.10.0")
                        .row("key", "new", "layout")
                        .database()))
                .isEqualTo(
                        new PageReport.Unchecked("its format, that of etcd 3.10.0, is newer than this release knows"));
        assertThat(contents(new BoltFile().row("meta", "storageVersion", "3.6.0"))
                        .revision())
                .isEqualTo(1);
    }

    @Test
    void aVersionNumberExcusesNoDamage() {
        BoltFile newer = new BoltFile().withKeys(30).row("meta", "storageVersion", "3.10.0");
        byte[] zeroed = newer.database();
        Arrays.fill(zeroed, 2 * PAGE, 3 * PAGE, (byte) 0);
        byte[] oneMetaPage = new BoltFile().database();
        oneMetaPage[20] = 3;
        Arrays.fill(oneMetaPage, PAGE, 2 * PAGE, (byte) 0);

        assertThat(problem(zeroed)).contains("page 2 ");
        assertThat(problem(newer.row("key", "bad", "row").database())).contains("page");
        assertThat(problem(oneMetaPage)).contains("no etcd database");
    }

    @Property(seed = "10", tries = 300)
    void aFileThatIsCutAnywhereIsBroken(@ForAll long seed) {
        byte[] database = varied().database();

        assertThat(problem(Arrays.copyOf(database, new Random(seed).nextInt(database.length))))
                .containsAnyOf("page", "no etcd database");
    }

    @Property(seed = "11", tries = 3000)
    void anyChangeGetsAVerdict(@ForAll long seed) {
        byte[] database = varied().database();
        var random = new Random(seed);
        long[] edges = {0, 1, 2, 16, 0xFFFF, Integer.MAX_VALUE, Integer.MIN_VALUE, -1, Long.MAX_VALUE, Long.MIN_VALUE};
        int pages = database.length / PAGE;
        for (int changes = random.nextInt(1, 4); changes > 0; changes--) {
            int page = random.nextInt(pages);
            // Most of what steers the reader is at the start of a page.
            int at = page * PAGE + random.nextInt(random.nextBoolean() ? 96 : PAGE - 8);
            long value = random.nextBoolean() ? edges[random.nextInt(edges.length)] : random.nextInt(pages);
            for (int i = 0; i < 1 << random.nextInt(4); i++) {
                database[at + i] = (byte) (value >> (8 * i));
            }
            if (random.nextInt(8) == 0) {
                System.arraycopy(database, random.nextInt(pages) * PAGE + 8, database, page * PAGE + 8, PAGE - 8);
            }
        }
        BoltFile.sumMeta(database, 0);
        BoltFile.sumMeta(database, PAGE);

        switch (examine(database)) {
            case PageReport.Broken(var problem) -> assertThat(problem).containsAnyOf("page", "not etcd's");
            case PageReport.Unchecked unchecked -> assertThat(unchecked.why()).contains("newer");
            // A change to a value cannot be seen, and nor can a root that was swapped for its own first child.
            case PageReport.Sound sound -> assertThat(sound.read().revision()).isBetween(1L, 37L);
        }
    }

    @Property(seed = "12", tries = 30)
    void theCountOfLiveKeysIsThatOfAMap(@ForAll long seed) {
        var random = new Random(seed);
        var file = new BoltFile();
        var live = new HashSet<String>();
        for (int i = 0; i < 1000; i++) {
            String key = "/" + "k".repeat(random.nextInt(20)) + random.nextInt(30);
            if (random.nextInt(3) == 0 && live.remove(key)) {
                file.delete(key);
            } else {
                live.add(key);
                file.put(key, new byte[0]);
            }
        }
        assertThat(contents(file).keys()).isEqualTo(live.size());
    }

    @Test
    void pastItsLimitTheCountIsAnEstimate() throws IOException {
        int count = 200_000;
        ByteBuffer keys = ByteBuffer.allocate(count * Integer.BYTES);
        IntStream.range(0, count).forEach(keys::putInt);
        var window = new Window(source(keys.array()));
        var lastRows = new LastRows(1 << 14);
        for (int round = 0; round < 2; round++) {
            for (int i = 0; i < count; i++) {
                lastRows.put(new Slice(window, 4L * i, 4), i);
            }
        }
        for (int i = 0; i < count; i += 2) {
            lastRows.delete(new Slice(window, 4L * i, 4));
        }

        assertThat(lastRows.isExact()).isFalse();
        // More than ten standard deviations.
        assertThat(lastRows.liveKeys()).isBetween(80_000L, 120_000L);
    }

    @Test
    void aMembersFileIsSealedFromItsCurrentMetaPage() throws IOException {
        byte[] database = varied().database();
        byte[] file = Arrays.copyOf(database, database.length + 8 * PAGE);
        file[40] ^= 1;
        MemberFile member = MemberFile.recognise(source(file), file.length).orElseThrow();
        var snapshot = new ByteArrayOutputStream();
        member.seal(new ByteArrayInputStream(file), snapshot);
        byte[] sealed = Arrays.copyOf(snapshot.toByteArray(), database.length);

        assertThat(snapshot.toByteArray()).isEqualTo(Samples.withChecksum(sealed));
        assertThat(examine(sealed)).isEqualTo(examine(database));
        assertThat(member.hasChanged()).isFalse();
        file[PAGE + 64]++;
        BoltFile.sumMeta(file, PAGE);
        assertThat(member.hasChanged()).isTrue();
        assertThat(MemberFile.recognise(source(file), database.length - PAGE)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "0, 8", "1, 0", "1, 8"})
    void theHeaderOfAMetaPageCounts(int page, int offset) {
        byte[] database = Samples.flipped(new BoltFile().withKeys(3).database(), page * BoltFile.PAGE + offset);

        assertThat(problem(database)).startsWith("page " + page + " ");
    }
}
