package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** verify, download and status: the commands that show that backups will restore. */
class ProofIT {
    private final TestNode node = TestNode.of(EtcdServer.small());
    private final TestBucket bucket = Minio.plain().newBucket();
    private final Tool tool = node.tool().inProcess().with(bucket.flags());
    private final Path elsewhere = Programs.newDirectory();

    private byte[] spoiled(String name) throws IOException {
        byte[] bytes = Files.readAllBytes(node.snapshots.resolve(name));
        return Samples.flipped(bytes, bytes.length / 2);
    }

    @Test
    void oneFlippedByteIsFoundAndNamedInEachKindOfCopy() throws IOException {
        String plain = tool.save();
        String zip = tool.save("--snapshot-compress");
        String remote = tool.save();
        // Neither etcd nor the API server is needed.
        node.listeningOn("https://127.0.0.1:1");
        assertThat(tool.run("verify").succeededCleanly().out().lines())
                .hasSize(6)
                .allMatch(line -> line.startsWith("ok  "));

        Files.write(node.snapshots.resolve(plain), spoiled(plain));
        Files.write(node.snapshots.resolve(zip), spoiled(zip));
        bucket.put(remote, spoiled(remote));

        assertThat(tool.run("verify")
                        .failed(1, "3 of 6")
                        .out()
                        .lines()
                        .filter(line -> line.startsWith("BAD "))
                        .map(line -> line.split(" |: ", -1)[1]))
                .containsExactly(
                        "file://" + node.snapshots.resolve(plain),
                        "file://" + node.snapshots.resolve(zip),
                        bucket.location(remote));
        assertThat(tool.run("verify", remote, "-o", "json").exited(1).json().findValuesAsText("ok"))
                .containsExactly("true", "false");
        tool.run("verify", bucket.location(plain)).succeededCleanly();
        assertThat(tool.run("verify", bucket.location(plain), Minio.plain().userAllowed(bucket.allow("s3:ListBucket")))
                        .failed(1, "could not be read")
                        .out())
                .startsWith("ERR ");
        tool.run("verify", "absent").failed(1, "no snapshot absent");
    }

    @Test
    void anotherTokenIsWarnedOfWhoeverTookTheSnapshot() {
        tool.save();
        try (var etcd = EtcdServer.start("n1")) {
            etcd.put("/bootstrap/" + TestNode.TOKEN_HASH, "encrypted");
            etcd.ctl("snapshot", "save", node.snapshots.resolve("by-the-server"))
                    .succeeded();
        }
        tool.run("verify").succeededCleanly();

        Programs.write(node.server.resolve("token"), "rotated\n");
        assertThat(tool.run("verify").succeeded().lines("warning"))
                .hasSize(3)
                .allMatch(line -> line.contains("another server token (hash " + TestNode.TOKEN_HASH));
    }

    @Test
    @Tag(EtcdServer.EVERY_VERSION)
    void theDisasterDrillGetsEveryKeyBack() {
        var doomed = new TestNode("n1", "rke2").withCertificates();
        String keys;
        Programs.write(doomed.etcd.resolve("name"), EtcdServer.MEMBER);
        try (var etcd =
                new EtcdServer(EtcdServer.MEMBER, doomed.etcd, true).ready().withKeys()) {
            Tool nightly = doomed.listeningOn(etcd.url()).tool().with(bucket.flags(), "--snapshot-compress");
            nightly.save();
            etcd.put("/registry/latest", "the last write");
            nightly.save();
            keys = etcd.keys();
        }
        Programs.run("rm", "-rf", doomed.data.getParent()).succeeded();
        bucket.put(
                "on-demand-n1-" + Instant.now().plusSeconds(60).getEpochSecond(),
                Samples.flipped(Samples.snapshot(1), 7));

        Tool bare = Tool.BARE.afterMounting("mount -t tmpfs none /var/lib");
        Path file = elsewhere.resolve("my snapshot");
        Result download = bare.run("download", "latest", "--to", file, bucket.flags())
                .succeeded()
                .said("Passing over", "--token");

        assertThat(download.out())
                .isEqualTo("rke2 server --cluster-reset '--cluster-reset-restore-path=" + file + "' --etcd-s3=false\n");
        assertThat(EtcdServer.keysRestoredFrom(file)).isEqualTo(keys);
    }

    @Test
    void downloadFallsBackOnTheOtherCopyAndRisksNothing() throws IOException {
        String name = tool.save();
        Files.write(node.snapshots.resolve(name), spoiled(name));
        node.tool().inProcess().run("download", name, "--to", elsewhere).failed(1, "no copy of " + name + " is sound");
        assertThat(elsewhere).isEmptyDirectory();

        JsonNode result = tool.run("download", name, "--to", elsewhere, "-o", "json")
                .succeeded()
                .json();
        assertThat(result.at("/source/store").asText()).isEqualTo("s3");
        assertThat(result.path("restoreCommand").asText())
                .startsWith("k3s server --cluster-reset")
                .contains("--data-dir=" + node.data);
        assertThat(elsewhere.resolve(name)).hasSameBinaryContentAs(bucket.fetch(name));

        tool.run("download", name, "--to", elsewhere).failed(2, "exists already");
        tool.run("download", name, "--to", node.snapshots.resolve("copy")).failed(2, "in the snapshot directory");
        tool.run("download", "absent", "--to", elsewhere).failed(1, "no snapshot absent");
    }

    @Test
    void statusFailsWhileAnyStoreIsStaleAndWritesMetricsEitherWay() throws IOException {
        Path metrics = elsewhere.resolve("etcd.prom");
        Tool status = tool.with("status", "--metrics-file", metrics);
        assertThat(status.run().exited(1).out()).containsPattern("local +stale +0");

        bucket.holding(Samples.names("on-demand-n1", 2));
        bucket.put("on-demand-n1-" + Instant.now().getEpochSecond() + ".zip", new byte[99]);
        node.tool().inProcess().save();
        assertThat(status.run().failed(1, "is stale", "limit of 25h").out())
                .containsPattern("local +ok +1")
                .containsPattern("s3 +stale +3");
        assertThat(Programs.read(metrics).lines())
                .contains(
                        "etcd_snapshot_stale{store=\"local\"} 0",
                        "etcd_snapshot_stale{store=\"s3\"} 1",
                        "etcd_snapshot_files{store=\"s3\"} 3",
                        "etcd_snapshot_size_bytes{store=\"s3\"} 8355",
                        "etcd_snapshot_newest_timestamp_seconds{store=\"s3\"} 1700000060");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(metrics)))
                .isEqualTo("rw-r--r--");
        assertThat(TestNode.namesIn(elsewhere)).containsExactly("etcd.prom");

        assertThat(status.run("--max-age=36500d", "-o", "json")
                        .succeededCleanly()
                        .json()
                        .findValuesAsText("status"))
                .containsExactly("ok", "ok");
        status.run("--s3-bucket=absent", "--name", "a\"b\\c").exited(1);
        assertThat(Programs.read(metrics)).contains("etcd_snapshot_store_up{store=\"s3\",name=\"a\\\"b\\\\c\"} 0");
    }
}
