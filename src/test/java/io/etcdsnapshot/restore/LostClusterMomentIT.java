package io.etcdsnapshot.restore;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.AgeKey;
import io.etcdsnapshot.testbed.EtcdCluster;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.JournalNode;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestBucket;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Three members and their journal are destroyed at once, and three new machines have only the store and its key. */
@Tag(EtcdServer.EVERY_VERSION)
class LostClusterMomentIT {
    @AutoClose
    private final EtcdCluster cluster = new EtcdCluster();

    private final AgeKey key = AgeKey.generate();
    private final TestBucket bucket = Minio.plain().newBucket();
    private final StoresConfig stores =
            new StoresConfig().with("offsite", StoresConfig.at(bucket), StoresConfig.to(key));

    @Test
    void itComesBackWithAllButTheLastFlushOfChanges() {
        Duration flush = Duration.ofSeconds(6);
        var written = new TreeMap<Instant, Integer>();
        Instant destroyed;
        try (var node = new JournalNode("n1", cluster.a.flags(), stores);
                Programs.Running journal = node.tool().start("journal", "--flush", flush.toSeconds() + "s")) {
            node.awaitCaughtUp("offsite", cluster.a);
            for (Instant end = Instant.now().plus(flush).plusSeconds(2);
                    Instant.now().isBefore(end); ) {
                EtcdCluster.putOnceLed(cluster.b, "/registry/counter", "a secret count of " + written.size());
                written.put(Instant.now(), written.size());
            }
            destroyed = Instant.now();
            assertThat(journal.errors()).doesNotContain("level=warning");
        }
        cluster.destroy();

        Machine first = stores.on(new Machine());
        List<Object> restore = List.of(
                "restore",
                "latest",
                "--at=now",
                "--distro=etcd",
                "--member=a",
                "--data-dir",
                cluster.a.dataDir(),
                "--yes",
                "-o=json");
        first.run(restore).exited(1).said("--identity");
        JsonNode others = first.run(restore, "--identity", key.file())
                .succeeded()
                .said("from the journal in the store offsite")
                .json()
                .path("otherMembers");
        for (EtcdServer member : List.of(cluster.b, cluster.c)) {
            JsonNode printed = others.valueStream()
                    .filter(other -> other.path("name").asText().equals(member.member()))
                    .findFirst()
                    .orElseThrow();
            new Machine()
                    .run(Scene.wordsOf(printed.path("command").asText()), "--data-dir", member.dataDir())
                    .succeeded();
        }
        cluster.members().forEach(EtcdServer::restart);

        for (EtcdServer member : cluster.members()) {
            String value = member.ready()
                    .ctl("get", "/registry/counter", "--print-value-only")
                    .succeeded()
                    .out()
                    .strip();
            assertThat(Integer.parseInt(value.replace("a secret count of ", "")))
                    .isGreaterThanOrEqualTo(
                            written.floorEntry(destroyed.minus(flush)).getValue());
        }
        assertThat(bucket.allKeys())
                .filteredOn(name -> !name.matches(".*\\.(json|summary|index)"))
                .isNotEmpty()
                .allMatch(name -> name.startsWith(".journal/") && name.endsWith(".zst.age"));
    }
}
