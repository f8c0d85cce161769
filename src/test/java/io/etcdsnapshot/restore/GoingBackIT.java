package io.etcdsnapshot.restore;

import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.testbed.EtcdCluster;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Undoing a restore whose data a real etcd has served. */
@Tag(EtcdServer.EVERY_VERSION)
class GoingBackIT {
    /** With this, a member that is killed has most of its writes only in its log. */
    private static final String SLOW_DATABASE = "--backend-batch-interval=1h";

    private final Machine machine = new Machine();
    private final Path snapshot = machine.root.resolve("snapshot.db");

    private JsonNode restore(EtcdServer member, Object... words) {
        return machine.run("restore", List.of(words), "--data-dir", member.dataDir(), "--yes", "-o=json")
                .succeeded()
                .json();
    }

    private JsonNode undo(JsonNode restored) {
        return machine.run(undoOf(restored), "--yes", "-o=json").succeeded().json();
    }

    private static List<String> commandOf(JsonNode restored, int otherMember) {
        return Scene.wordsOf(
                restored.at("/otherMembers/" + otherMember + "/command").asText());
    }

    private static List<String> undoOf(JsonNode restored) {
        return Scene.wordsOf(restored.path("undoCommand").asText());
    }

    @Test
    void theRevisionRisesAgainAndTheLastWritesAreThere() {
        try (var etcd = EtcdServer.start("a", SLOW_DATABASE).withKeys()) {
            etcd.ctl("snapshot", "save", snapshot).succeeded();
            etcd.ctl("lease", "grant", "9000").succeeded();
            etcd.put("/registry/last", "only in the log");
            String keys = etcd.keys();
            long old = etcd.revision();
            etcd.close();
            assertThat(Scene.contentsOf(etcd.database()).revision()).isLessThan(old);
            JsonNode restored = restore(etcd, snapshot);
            etcd.restart();
            long seen = etcd.ready().revision();
            etcd.close();

            JsonNode undone = machine.run(undoOf(restored), "--yes", "-o=json")
                    .succeededCleanly()
                    .json();

            assertThat(undone.path("undone").asBoolean()).isTrue();
            etcd.restart();
            assertThat(etcd.ready().keys()).isEqualTo(keys);
            assertThat(etcd.revision()).isGreaterThan(seen);
            assertThat(etcd.ctl("lease", "list").out()).contains("found 1 leases");
            etcd.close();

            machine.run(undoOf(undone), "--yes").succeededCleanly();
            etcd.restart();
            assertThat(etcd.ready().keys()).doesNotContain("/registry/last");
            assertThat(etcd.revision()).isGreaterThan(3_000_000_000L);
        }
    }

    @Test
    void dataThatIsServedWhileAnUndoIsBeingConsideredIsNotMovedAway() {
        try (var etcd = EtcdServer.start("a").withKeys()) {
            etcd.ctl("snapshot", "save", snapshot).succeeded();
            etcd.close();
            List<String> undo = undoOf(restore(etcd, snapshot));
            var served = new AtomicBoolean();

            machine.runWatched(
                            line -> {
                                if (line.contains("Noted") && !served.getAndSet(true)) {
                                    etcd.restart();
                                    etcd.ready().close();
                                }
                            },
                            undo,
                            "--yes")
                    .failed(1, "has served the restored data meanwhile");

            machine.run(undo, "--yes").succeededCleanly();
            etcd.restart();
            assertThat(etcd.ready().revision()).isGreaterThan(2_000_000_000L);
        }
    }

    @Test
    void goingBackToAWipedEtcdIsRemarkedOn() {
        try (var source = EtcdServer.start("a").withKeys();
                var wiped = EtcdServer.start("a")) {
            source.ctl("snapshot", "save", snapshot).succeeded();
            // A snapshot has etcd write its members to the database, which it may not have done yet.
            wiped.ctl("snapshot", "save", machine.root.resolve("wiped.db")).succeeded();
            wiped.close();
            List<String> undo = undoOf(restore(wiped, snapshot, "--initial-cluster=a=" + wiped.peerUrl()));
            wiped.restart();
            wiped.ready().close();

            assertThat(machine.run(undo, "--dry-run").succeeded().out()).contains("may be that of a wiped etcd");
        }
    }

    @Test
    void anUndoThatDiedBeforeItsFirstMoveIsForgottenOnceEtcdHasServed() {
        try (var etcd = EtcdServer.start("a").withKeys()) {
            etcd.ctl("snapshot", "save", snapshot).succeeded();
            etcd.close();
            List<String> undo = undoOf(restore(etcd, snapshot));
            machine.interruptAt("Noted", Programs.words(undo, "--yes"));
            etcd.restart();
            etcd.ready().close();

            machine.run("status", "--distro=etcd", "--data-dir", etcd.dataDir()).neverSaid("unfinished");
            assertThat(machine.run(undo, "--yes").succeededCleanly().out()).contains("Went back");
        }
    }

    @Test
    void aRestoreThatCameUpAfterItsCommandHadDiedIsNotFinishedAgain() {
        try (var etcd = EtcdServer.start("a").withKeys()) {
            etcd.ctl("snapshot", "save", snapshot).succeeded();
            etcd.close();
            List<Object> command = List.of("restore", snapshot, "--data-dir", etcd.dataDir(), "--yes");
            machine.interruptAt("Done: PutInPlace", command);
            etcd.restart();
            etcd.ready().put("/registry/weeks-later", "1");
            etcd.close();

            machine.run(command).succeeded().said("had come up by itself");

            etcd.restart();
            assertThat(etcd.ready().keys()).doesNotContain("weeks-later");
            assertThat(etcd.revision()).isGreaterThan(2_000_000_000L);
        }
    }

    @Test
    void threeMembersGoBackToTheOneThatHadGotFurthest() {
        try (var cluster = new EtcdCluster()) {
            cluster.a.withKeys().ctl("snapshot", "save", snapshot).succeeded();
            cluster.a.close();
            EtcdCluster.putOnceLed(cluster.b, "/registry/without-a", "1");
            String keys = cluster.c.keys();
            List<JsonNode> restored = restoreAndServe(cluster);
            long seen = restored.getFirst().path("revision").asLong();

            JsonNode fromA = undo(restored.get(0));
            machine.run(commandOf(fromA, 0), "--data-dir", cluster.b.dataDir())
                    .failed(
                            1,
                            "this member's old data may have writes that the file lacks",
                            String.join(" ", undoOf(restored.get(1))));
            JsonNode fromB = undo(restored.get(1));
            machine.run(commandOf(fromB, 0), "--data-dir", cluster.a.dataDir()).succeeded();
            machine.run(commandOf(fromB, 1), "--data-dir", cluster.c.dataDir()).succeeded();

            cluster.members().forEach(EtcdServer::restart);
            for (EtcdServer member : cluster.members()) {
                assertThat(member.ready().keys()).isEqualTo(keys).contains("without-a");
                assertThat(member.revision()).isGreaterThan(seen);
            }
        }
    }

    @Test
    void aLeaderThatWasCutOffDoesNotWinWithRequestsThatNeverCounted() {
        try (var cluster = new EtcdCluster()) {
            cluster.a.withKeys().ctl("snapshot", "save", snapshot).succeeded();
            cluster.makeLeader(cluster.a);
            List.of(cluster.b, cluster.c).forEach(member -> member.process().signal("STOP"));
            List<Integer> exits = Task.map(
                    List.of(1, 2, 3, 4),
                    4,
                    i -> cluster.a
                            .ctl("put", "/registry/never" + i, "x", "--command-timeout=2s")
                            .exit());
            assertThat(exits).doesNotContain(0);
            cluster.members().forEach(EtcdServer::close);
            List.of(cluster.b, cluster.c).forEach(EtcdServer::restart);
            EtcdCluster.putOnceLed(cluster.b.ready(), "/registry/acknowledged", "1");
            List<JsonNode> restored = restoreAndServe(cluster);

            JsonNode fromA = undo(restored.get(0));
            machine.run(commandOf(fromA, 0), "--data-dir", cluster.b.dataDir()).failed(1, "may have writes");
            JsonNode fromB = undo(restored.get(1));
            machine.run(commandOf(fromB, 0), "--data-dir", cluster.a.dataDir()).succeeded();

            List.of(cluster.a, cluster.b).forEach(EtcdServer::restart);
            assertThat(cluster.a.ready().keys()).contains("acknowledged").doesNotContain("never");
        }
    }

    @Test
    void aMemberWhoseOldDataCannotBeReadIsNotTakenToBeBehind() throws IOException {
        try (var cluster = new EtcdCluster()) {
            cluster.a.withKeys().ctl("snapshot", "save", snapshot).succeeded();
            List<JsonNode> restored = restoreAndServe(cluster);
            JsonNode fromA = undo(restored.get(0));
            List<String> onB = commandOf(fromA, 0);
            Path old = Path.of(undoOf(restored.get(1)).getLast());

            for (Path part :
                    List.of(EtcdDataDir.logsIn(old.resolve("member/wal")).getFirst(), old.resolve("member/snap/db"))) {
                Files.writeString(part, "garbled");
                machine.run(onB, "--data-dir", cluster.b.dataDir()).failed(1, "cannot be read", "leave --undo out");
            }
            machine.run(onB.stream().filter(not("--undo"::equals)).toList(), "--data-dir", cluster.b.dataDir())
                    .succeeded();
        }
    }

    /** Leaves every member stopped. */
    private List<JsonNode> restoreAndServe(EtcdCluster cluster) {
        cluster.members().forEach(EtcdServer::close);
        List<JsonNode> restored = cluster.members().stream()
                .map(member -> restore(member, snapshot, "--member", member.member()))
                .toList();
        cluster.members().forEach(EtcdServer::restart);
        cluster.members().forEach(EtcdServer::ready);
        cluster.members().forEach(EtcdServer::close);
        return restored;
    }

    @Test
    void aRestoreThatServedBeforeItsManifestsWereAllBackCanBeUndone() throws IOException {
        var scene = new Scene();
        Trees.remove(scene.data.resolve("member"));
        try (var etcd = new EtcdServer("cp1", scene.data, true).ready().withKeys()) {
            scene.underKubeadm("cp1", etcd.peerUrl());
            etcd.ctl("snapshot", "save", snapshot).succeeded();
            etcd.put("/registry/later", "1");
            etcd.close();
            scene.machine.interruptAt("Moving the manifests back", "restore", snapshot, "--yes", "--etcd-version=3.5");
            etcd.restart();
            etcd.ready().close();

            scene.machine
                    .run("restore", "--undo", scene.data + "-restoring", "--yes")
                    .succeeded();

            etcd.restart();
            assertThat(etcd.ready().keys()).contains("later");
            assertThat(etcd.revision()).isGreaterThan(2_000_000_000L);
            assertThat(TestNode.namesIn(scene.manifests)).hasSize(5);
        }
    }
}
