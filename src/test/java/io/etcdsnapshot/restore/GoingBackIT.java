package io.etcdsnapshot.restore;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.testbed.EtcdCluster;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import java.nio.file.Path;
import java.util.List;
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

    private static List<String> undoOf(JsonNode restored) {
        return Scene.wordsOf(restored.path("undoCommand").asText());
    }

    @Test
    void theRevisionRisesAgainAndTheLastWritesAreThere() {
        try (var etcd = EtcdServer.start("a", SLOW_DATABASE).withKeys()) {
            etcd.ctl("snapshot", "save", snapshot).succeeded();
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
            etcd.close();

            machine.run(undoOf(undone), "--yes").succeededCleanly();
            etcd.restart();
            assertThat(etcd.ready().keys()).doesNotContain("/registry/last");
            assertThat(etcd.revision()).isGreaterThan(3_000_000_000L);
        }
    }

    @Test
    void aRestoreThatCameUpAfterItsCommandHadDiedIsNotFinishedAgain() {
        try (var etcd = EtcdServer.start("a").withKeys()) {
            etcd.ctl("snapshot", "save", snapshot).succeeded();
            etcd.close();
            List<Object> command = List.of("restore", snapshot, "--data-dir", etcd.dataDir(), "--yes");
            machine.runWatched(
                            line -> {
                                if (line.contains("Done: PutInPlace")) {
                                    throw Interrupted.now();
                                }
                            },
                            command)
                    .exited(130);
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
            cluster.members().forEach(EtcdServer::close);
            List<JsonNode> restored = cluster.members().stream()
                    .map(member -> restore(member, snapshot, "--member", member.member()))
                    .toList();
            cluster.members().forEach(EtcdServer::restart);
            cluster.members().forEach(EtcdServer::ready);
            long seen = cluster.a.revision();
            cluster.members().forEach(EtcdServer::close);

            JsonNode fromA = machine.run(undoOf(restored.get(0)), "--yes", "-o=json")
                    .succeeded()
                    .json();
            machine.run(Scene.wordsOf(fromA.at("/otherMembers/0/command").asText()), "--data-dir", cluster.b.dataDir())
                    .failed(1, "this member's old data goes on to revision", String.join(" ", undoOf(restored.get(1))));
            JsonNode fromB = machine.run(undoOf(restored.get(1)), "--yes", "-o=json")
                    .succeeded()
                    .json();
            machine.run(Scene.wordsOf(fromB.at("/otherMembers/0/command").asText()), "--data-dir", cluster.a.dataDir())
                    .succeeded();
            machine.run(Scene.wordsOf(fromB.at("/otherMembers/1/command").asText()), "--data-dir", cluster.c.dataDir())
                    .succeeded();

            cluster.members().forEach(EtcdServer::restart);
            for (EtcdServer member : cluster.members()) {
                assertThat(member.ready().keys()).isEqualTo(keys).contains("without-a");
                assertThat(member.revision()).isGreaterThan(seen);
            }
        }
    }
}
