package io.etcdsnapshot.restore;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.testbed.Kine;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.StandInServer;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Restoring a k3s server on SQLite, and moving one between its datastores. A {@link StandInServer} plays it. */
class SqliteRestoreIT {
    private static final String FOREIGN_PASSWORD = "password-of-the-lost-cluster";

    /** Each holds the key "saved". The second has a token and certificates of its own. */
    private static Path snapshot;

    private static Path foreignSnapshot;

    @AutoClose
    private final StandInServer node = new StandInServer("k3s", "n1").withoutClusterInit();

    @BeforeAll
    static void save() {
        try (var own = new StandInServer("k3s", "n1").withoutClusterInit();
                var foreign = new StandInServer("k3s", "n1")
                        .withoutClusterInit()
                        .withCredentials(FOREIGN_PASSWORD, new Pki())) {
            snapshot = own.founded().put("/registry/saved", "1").save();
            foreignSnapshot = foreign.founded().put("/registry/saved", "1").save();
        }
    }

    private StandInServer running() {
        return node.founded().put("/registry/live", "1");
    }

    private Result restore(Object... arguments) {
        return node.machine.run("restore", "--yes", List.of(arguments));
    }

    private static String keptBy(Result restored) {
        assertThat(restored.out().strip()).containsPattern("restore --undo \\S+$");
        return restored.out().strip().replaceFirst("(?s).* ", "");
    }

    private long revision() {
        return Long.parseLong(
                Kine.query(node.sqlite(), "SELECT max(id) FROM kine").getFirst());
    }

    @Test
    void theKeysComeBackAtAHigherRevisionAndTheOldFilesAreKeptTogether() {
        String credentials = running().credentials();

        Result restored = restore(snapshot).succeeded();

        assertThat(node.steps()).containsExactly("stop", "start");
        assertThat(node.keys()).containsExactly("saved");
        assertThat(revision()).isGreaterThan(1_000_000_000);
        assertThat(node.credentials()).isEqualTo(credentials);
        assertThat(restored.out())
                .contains("has not run under k3s", "writes to the restored data")
                .doesNotContain("CHANGES");
        Path kept = Path.of(keptBy(restored), "sqlite");
        assertThat(TestNode.namesIn(kept)).containsExactly("state.db", "state.db-shm", "state.db-wal");
        assertThat(Kine.stateOf(kept.resolve("state.db"))).containsKey("/registry/live");
    }

    @Test
    void aLogThatWasLeftWithoutItsDatabaseDoesNotGetAtTheNewOne() {
        running().stop();
        Programs.run("rm", node.sqlite()).succeeded();

        restore(snapshot).succeeded();

        assertThat(node.keys()).containsExactly("saved");
    }

    @Test
    void aStaleLogThatIsPutBackBeforeTheStartIsNoticed() {
        running();
        Path log = Path.of(node.sqlite() + "-wal");
        Path stale = Programs.copyOf(log.getParent()).resolve(log.getFileName());

        Result restored = node.machine.runWatched(
                line -> {
                    if (line.contains("Starting k3s.service")) {
                        Programs.run("cp", stale, log).succeeded();
                    }
                },
                "restore",
                snapshot,
                "--yes",
                "--wait=1s");

        assertThat(node.keys()).containsExactly("live");
        assertThat(restored.exit()).isNotZero();
        restored.said("is not the restored data");
    }

    @Test
    void aDryRunShowsThePlanAndChangesNothing() {
        running().stop();
        String files = Programs.run("sh", "-c", "find \"$0\" -type f -exec sha256sum {} + | sort", node.data)
                .out();

        assertThat(node.machine
                        .run("restore", foreignSnapshot, "--etcd-token", FOREIGN_PASSWORD, "--dry-run")
                        .succeeded()
                        .out())
                .contains(
                        "Datastore  SQLite",
                        "with its -wal and -shm",
                        "Take away",
                        "cred/passwd",
                        "Write the snapshot's token");

        assertThat(Programs.run("sh", "-c", "find \"$0\" -type f -exec sha256sum {} + | sort", node.data)
                        .out())
                .isEqualTo(files);
    }

    @Test
    void anotherClustersSnapshotNeedsItsTokenAndBringsItsCertificatesUntilItIsUndone() {
        String credentials = running().credentials();
        restore(foreignSnapshot).failed(1, "token");

        Result restored = restore(foreignSnapshot, "--etcd-token", FOREIGN_PASSWORD, "--debug")
                .succeeded()
                .neverSaid(FOREIGN_PASSWORD);
        assertThat(node.keys()).containsExactly("saved");
        assertThat(node.credentials()).isNotEqualTo(credentials);
        long raised = revision();

        restore("--undo", keptBy(restored)).succeeded();
        assertThat(node.keys()).containsExactly("live");
        assertThat(revision()).isGreaterThan(raised);
        assertThat(node.server.resolve("token")).content().endsWith(":secret\n");
    }

    @Test
    void aBareMachineGetsTheClusterFromAStateDb() {
        Programs.run("rm", "-r", node.data).succeeded();

        restore(
                        foreignSnapshot.getParent().resolveSibling("state.db"),
                        "--etcd-token",
                        FOREIGN_PASSWORD,
                        "--distro=k3s")
                .succeeded();

        assertThat(node.keys()).containsExactly("saved");
    }

    @Test
    void aStartThatFailsIsRolledBack() {
        String credentials = running().credentials();
        node.bringOn(StandInServer.Fault.FAIL_STARTS);

        restore(foreignSnapshot, "--etcd-token", FOREIGN_PASSWORD).exited(1).said("rolled back");

        assertThat(node.keys()).containsExactly("live");
        assertThat(node.credentials()).isEqualTo(credentials);
    }

    @Test
    void aMoveFromEtcdThatFailsIsRolledBack() {
        node.configured("cluster-init: true");
        running().configured("cluster-init: false").bringOn(StandInServer.Fault.FAIL_STARTS);

        restore(snapshot).exited(1).said("rolled back");

        assertThat(node.sqlite()).doesNotExist();
        assertThat(node.keys()).containsExactly("live");
    }

    @Test
    void withoutTheServiceItRefusesARunningServerButNotOurJournal() {
        running();
        restore(snapshot, "--no-service").failed(1, "is running on " + node.sqlite());
        node.stop();

        try (Programs.Running reader = Programs.start(
                Map.of(), List.of("sqlite3", "-readonly", "-cmd", "SELECT 'open' FROM kine LIMIT 1", node.sqlite()))) {
            Programs.await("the reader", () -> Programs.read(reader.out()).contains("open"));
            Result restored = restore(snapshot, "--no-service").succeeded();
            assertThat(node.keys()).containsExactly("saved");

            assertThat(restore("--undo", keptBy(restored)).succeeded().out()).contains("is as it was");
        }
        assertThat(node.start().keys()).containsExactly("live");
    }

    @Test
    void withNoBumpTheMarkerStillGetsARevisionOfItsOwn() {
        assertThat(restore(snapshot, "--bump-revision=0").succeeded().out()).contains("restart every client");

        assertThat(Kine.query(node.sqlite(), "SELECT id FROM kine WHERE name = 'compact_rev_key'"))
                .containsExactly(Long.toString(Kine.revisionOf(snapshot) + 1));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Noted: 1 of",
                "Done: SetAside",
                "Done: SetSqliteAside",
                "Noted: 5 of",
                "Done: PutSqliteInPlace",
                "Done: AdoptBootstrap",
                "Noted: 7 of"
            })
    void oneThatIsCutShortIsUndoneOrFinished(String words) {
        String credentials = running().credentials();
        List<Object> command = List.of("restore", foreignSnapshot, "--etcd-token", FOREIGN_PASSWORD, "--yes");
        node.machine.interruptAt(words, command);
        node.machine.run("save", "--wait=0s").failed(1, "unfinished");

        restore("--undo", node.server.resolve("db/etcd-restoring")).succeeded();
        assertThat(node.keys()).containsExactly("live");
        assertThat(node.credentials()).isEqualTo(credentials);

        node.machine.interruptAt(words, command);
        node.machine.run(command).succeeded();
        assertThat(node.keys()).containsExactly("saved");
    }

    @Test
    void aServerThatHasStartedOnNoFileMeanwhileLosesNothing() {
        running().machine.interruptAt("Done: SetSqliteAside", "restore", snapshot, "--yes");
        node.start().put("/registry/stray", "1");

        Path kept = Path.of(keptBy(restore(snapshot).succeeded()));

        assertThat(node.keys()).containsExactly("saved");
        assertThat(Kine.stateOf(kept.resolve("sqlite/state.db"))).containsKey("/registry/live");
        assertThat(Kine.stateOf(kept.resolve("sqlite-stray/state.db"))).containsKey("/registry/stray");
    }

    @Test
    void aClusterMovesToEtcdAndBackWithItsRevisionRaised() {
        running().configured("cluster-init: true").save();

        Result moved = restore("latest").succeeded();
        assertThat(moved.out()).contains("CHANGES from SQLite to etcd");
        assertThat(node.sqlite()).doesNotExist();
        long onEtcd = node.put("/registry/later", "1").header().path("revision").asLong();
        assertThat(onEtcd).isGreaterThan(1_000_000_000);

        Interrupted.sleep(Duration.ofSeconds(1));
        node.withoutClusterInit().save();
        assertThat(node.machine
                        .run("restore", "latest", "--dry-run")
                        .succeeded()
                        .out())
                .contains("cluster-init: false would move it")
                .doesNotContain("CHANGES");

        JsonNode back = node.configured("cluster-init: false")
                .machine
                .run("restore", "latest", "--yes", "-o=json")
                .succeeded()
                .json();
        assertThat(back.path("datastore").asText()).isEqualTo("sqlite");
        assertThat(back.path("datastoreChanges").asBoolean()).isTrue();
        assertThat(node.server.resolve("db/etcd")).doesNotExist();
        assertThat(node.keys()).containsExactly("later", "live");
        assertThat(revision()).isGreaterThan(onEtcd);
    }

    @Test
    void anUndoGoesBackToTheOldDatastoreOnceTheConfigAllows() {
        running().configured("cluster-init: true");
        Result moved = restore(snapshot).succeeded();
        assertThat(node.machine
                        .run("restore", "--undo", keptBy(moved), "--dry-run")
                        .succeeded()
                        .out())
                .contains("first take cluster-init out");
        node.put("/registry/later", "1").withoutClusterInit();

        Result back = restore("--undo", keptBy(moved)).succeeded();
        assertThat(back.out()).contains("CHANGES from etcd to SQLite");
        assertThat(node.keys()).containsExactly("live");

        assertThat(restore("--undo", keptBy(back)).succeeded().out()).contains("CHANGES from SQLite to etcd");
        assertThat(node.keys()).containsExactly("health", "later", "saved");
    }

    @Test
    void aClusterOfSeveralServersGoesIntoSqliteOnlyOnceTheOthersAreSaidToBeGone() {
        Path ofTwo;
        try (var first = new StandInServer("k3s", "n1").founded().put("/registry/saved", "1");
                var _ = new StandInServer("k3s", "n2")
                        .configured("token: secret\nserver: " + first.url())
                        .start()) {
            ofTwo = first.save();
        }

        restore(ofTwo).failed(1, "has 2 servers", "cluster-init: true", "--single-member");
        assertThat(node.sqlite()).doesNotExist();

        assertThat(restore(ofTwo, "--single-member").succeeded().out()).contains("CHANGES from etcd to SQLite");
        assertThat(node.keys()).containsExactly("saved");
    }
}
