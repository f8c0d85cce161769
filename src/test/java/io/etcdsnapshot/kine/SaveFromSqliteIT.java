package io.etcdsnapshot.kine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.Kine;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.SqliteNode;
import io.etcdsnapshot.testbed.StandInServer;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import io.etcdsnapshot.text.Json;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SaveFromSqliteIT {
    private final SqliteNode node = new SqliteNode();

    @Test
    void besideABusyServerEachSaveIsTheStateOfItsRevision() {
        var writing = new AtomicBoolean(true);
        var revisions = new HashSet<Long>();
        try (var kine = new Kine(node.file);
                Task<Integer> compactions = Task.start(() -> keepBusy(kine, writing))) {
            for (int save = 0; save < 200; save++) {
                Path snapshot = node.snapshots.resolve(node.run("save", "--name=s" + save, "--accept")
                        .succeeded()
                        .saved());

                long revision = Kine.revisionOf(snapshot);
                assertThat(Kine.stateIn(snapshot)).isEqualTo(kine.stateAt(revision));
                revisions.add(revision);
                Programs.run("rm", "-r", snapshot, node.server.resolve("db/.metadata"))
                        .succeeded();
            }
            writing.set(false);
            assertThat(compactions.join()).isGreaterThan(5);
        }
        assertThat(revisions).hasSizeGreaterThan(100);
    }

    private static int keepBusy(Kine kine, AtomicBoolean writing) {
        var random = new Random(29);
        int compactions = 0;
        for (; writing.get(); compactions++) {
            for (int write = 0; write < 60; write++) {
                String key = "/registry/things/" + random.nextInt(150);
                byte[] value = new byte[random.nextInt(10) == 0 ? 9000 : random.nextInt(200)];
                random.nextBytes(value);
                var _ = switch (random.nextInt(20)) {
                    case 0, 1, 2, 3 -> kine.delete(key);
                    case 4 -> kine.fillAGap();
                    default -> kine.put(key, value, 60L * random.nextInt(3));
                };
                Interrupted.sleep(Duration.ofMillis(1));
            }
            kine.compact(kine.revision() - random.nextInt(20));
        }
        return compactions;
    }

    @Test
    void aCompactionPastTheRevisionMakesItReadOn() {
        try (var kine = new Kine(node.file).put("/a", "old").put("/b", "1")) {
            var once = new AtomicBoolean();
            Result saved = node.machine.runWatched(
                    line -> {
                        if (line.contains("Reading the live rows") && !once.getAndSet(true)) {
                            kine.put("/a", "new").delete("/b").compact(kine.revision());
                        }
                    },
                    "save");

            Path snapshot = node.snapshots.resolve(
                    saved.succeeded().said("A compaction has passed").saved());
            assertThat(Kine.stateIn(snapshot))
                    .isEqualTo(kine.stateAt(kine.revision()))
                    .doesNotContainKey("/b");
        }
    }

    @Test
    void aServerThatStartsMeanwhileMakesItBeginAgain() {
        var started = new ArrayList<Kine>();
        Result saved = node.withSample()
                .machine
                .runWatched(
                        line -> {
                            if (line.contains("Reading the live rows") && started.isEmpty()) {
                                started.add(new Kine(node.file)
                                        .delete("/registry/secrets/shop/till")
                                        .compact(231));
                            }
                        },
                        "save");

        try (Kine kine = started.getFirst()) {
            assertThat(Kine.stateIn(node.snapshots.resolve(saved.succeeded().saved())))
                    .isEqualTo(kine.stateAt(232));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"running", "stopped", "without its index", "without a log"})
    void nothingBesideTheFileChanges(String state) {
        try (var kine = new Kine(node.withSample().file).put("/registry/only-in-the-log", "1")) {
            if (!state.equals("running")) {
                kine.close();
            }
            if (state.equals("without its index")) {
                Programs.run("rm", node.file + "-shm").succeeded();
            } else if (state.equals("without a log")) {
                Programs.run("sqlite3", node.file, "SELECT count(*) FROM kine").succeeded();
                assertThat(Path.of(node.file + "-wal")).doesNotExist();
            }
            String before = node.files();

            assertThat(Kine.stateIn(node.save())).hasSize(191).containsKey("/registry/only-in-the-log");

            assertThat(node.files()).isEqualTo(before);
        }
    }

    @Test
    void aMountThatIsReadOnlyWillDo() {
        try (var _ = new Kine(node.withSample().file).put("/registry/only-in-the-log", "1")) {
            Path directory = Programs.newDirectory();
            String saved = Tool.BARE
                    .afterMounting("mount --bind -o ro %1$s %1$s".formatted(node.file.getParent()))
                    .save("--data-dir", node.server.getParent(), "--dir", directory);

            assertThat(Kine.stateIn(directory.resolve(saved))).isEqualTo(Kine.stateOf(node.file));
        }
    }

    @Test
    void theSampleHasTheFiguresThatKineGaveAndItsSummarySaysWhereItCameFrom() {
        Path snapshot = node.withSample().save();

        JsonNode summary =
                Json.parse(Programs.read(node.server.resolve("db/.metadata/" + snapshot.getFileName() + ".summary"))
                        .getBytes(UTF_8));
        assertThat(summary.path("datastore").asText()).isEqualTo("sqlite");
        assertThat(summary.path("revision").asLong()).isEqualTo(230);
        assertThat(summary.path("keys").asLong()).isEqualTo(190);
        assertThat(Kine.stateIn(snapshot)).isEqualTo(Kine.stateOf(node.file));
        assertThat(Kine.stateIn(snapshot).get("/registry/events/shop/prices.changed"))
                .endsWith(" 3660");
        assertThat(node.run("inspect", "latest").succeeded().out()).containsPattern("From +SQLite");
    }

    @Test
    void theRevisionIsKeptWhenItsRowIsOfNoKey() {
        try (var kine = new Kine(node.file).put("/a", "1").compact(2).fillAGap()) {
            Path snapshot = node.save();

            assertThat(Kine.revisionOf(snapshot)).isEqualTo(kine.revision());
            assertThat(Kine.stateIn(snapshot)).containsOnlyKeys("/a", "/registry/health");
        }
    }

    @Test
    void anOlderKinesTableIsReadAlike() {
        Programs.write(node.file, "");
        Programs.run("sqlite3", node.file, """
                CREATE TABLE kine (id INTEGER PRIMARY KEY AUTOINCREMENT, name INTEGER, created INTEGER, deleted INTEGER,
                  create_revision INTEGER, prev_revision INTEGER, lease INTEGER, value BLOB, old_value BLOB);
                CREATE INDEX kine_name_index ON kine (name);
                INSERT INTO kine VALUES (1, 'compact_rev_key', 1, 0, 0, 2, 0, x'', NULL), (2, 'compact_rev_key', 1, 0, 0, 3, 0, x'', NULL),
                  (3, '/kept', 1, 0, 0, 0, 0, x'01', x''), (4, '/gone', 1, 0, 0, 0, 0, x'02', x''), (5, '/gone', 0, 1, 4, 4, 0, x'02', x'02');
                """).succeeded();

        assertThat(Kine.stateIn(node.save())).isEqualTo(Map.of("/kept", "01 0"));
    }

    @Test
    void theOtherCommandsWorkOnSuchANode() {
        try (var kine = new Kine(node.withSample().file)) {
            node.save("--name=a");
            kine.delete("/registry/configmaps/shop/prices");

            assertThat(node.run("diff", "latest", "live").succeeded().out()).contains("prices");
            assertThat(node.machine.finding("sqlite")).startsWith("ok: " + node.file);
            node.run("doctor").succeeded();
            node.run("status").succeeded();
            node.run("verify").succeeded();
            assertThat(node.run("download", "latest", "--to=copy").succeeded().out())
                    .startsWith("etcd-snapshot restore ");

            Interrupted.sleep(Duration.ofSeconds(1));
            Path last = node.save("--name=a", "--prune", "--snapshot-retention=1");
            assertThat(TestNode.namesIn(node.snapshots))
                    .containsExactly(last.getFileName().toString());
        }
    }

    @Test
    void aTableThatHasLostItsKeysIsSuspect() {
        node.withSample().save("--name=before");
        Programs.run("rm", node.file).succeeded();

        try (var _ = new Kine(node.file)) {
            node.run("save").failed(3, "suspect", "has 190");
        }
    }

    @Test
    void noRecordIsMadeAndAFileThatTheRunningServerDoesNotWriteIsSuspect() {
        ApiServer api = ApiServer.fresh().withNode("cp1", "");
        Programs.write(node.withSample().server.resolve("cred/admin.kubeconfig"), Programs.read(api.kubeconfig()));

        assertThat(api.writesDuring(() -> node.save("--name=fresh"))).isEmpty();
        node.run("reconcile").failed(1, "keeps no records");

        Programs.run("touch", "--date=-1 hour", node.file).succeeded();
        node.run("save").failed(3, "suspect", "nothing has written to " + node.file);
    }

    @Test
    void aFileThatAnotherDatastoreHasSucceededIsNotSaved() {
        node.withSample().configured("datastore-endpoint: postgres://u:MARKER@db");
        node.run("save").failed(1, "external datastore").neverSaid("MARKER");
        node.run("journal").failed(1, "external datastore");

        try (var server = new StandInServer("k3s", "n1")
                .withoutClusterInit()
                .withVariable("K3S_DATASTORE_ENDPOINT", "postgres://u:MARKER@db")) {
            Kine.sampleAt(server.sqlite());
            server.machine.run("save").failed(1, "external datastore").neverSaid("MARKER");
            server.machine.run("journal").failed(1, "external datastore");
        }

        // In the middle of a reset, on a server that once was on SQLite.
        Programs.run("touch", "--date=-1 hour", node.configured("").file).succeeded();
        Programs.write(node.server.resolve("db/etcd-old-1/member/snap/db"), "");
        node.run("save", "--wait=0s").exited(75).said("still starting");
    }

    @Test
    void withTheServerStoppedItSavesAndPrunes() {
        Programs.write(
                node.withSample().server.resolve("cred/admin.kubeconfig"),
                ApiServer.kubeconfigFor("https://127.0.0.1:" + Programs.freePort(), Pki.SHARED.identity("/CN=admin")));

        assertThat(node.save("--prune")).exists();
    }

    @Test
    void ctrlZCannotSuspendItInTheMiddleOfARead() {
        try (var _ = new Kine(node.withSample().file);
                Programs.Running journal = Tool.BARE.start("journal", "--data-dir", node.server.getParent())) {
            Programs.awaitServer(journal, () -> journal.errors().contains("Following SQLite"));

            String ignored = Programs.read(Path.of("/proc/" + journal.process().pid() + "/status"))
                    .replaceFirst("(?s).*SigIgn:\\s*(\\w+).*", "$1");
            assertThat(new BigInteger(ignored, 16).testBit(20 - 1))
                    .as("SIGTSTP is ignored")
                    .isTrue();
        }
    }

    @Test
    void clusterInitCountsOnlyOnceTheServerHasStartedWithIt() {
        assertThat(Kine.stateIn(
                        node.withSample().configured("cluster-init: true").save()))
                .hasSize(190);
    }
}
