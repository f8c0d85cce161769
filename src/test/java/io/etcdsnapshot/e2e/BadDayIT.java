package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Pki;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the operator and the cluster are told when a snapshot, a member or a disk is not what it should be. */
class BadDayIT {
    private final Path to = Programs.newDirectory().resolve("db");

    @Test
    void aSuspectSnapshotIsKeptEverywhereAndRaisesAnEvent() {
        ApiServer api = ApiServer.fresh().withNode("n1", EtcdServer.MEMBER);
        TestBucket bucket = Minio.plain().newBucket();
        try (var etcd = EtcdServer.start(EtcdServer.MEMBER).withKeys()) {
            Tool tool = TestNode.of(etcd).in(api).tool().inProcess().with(bucket.flags());
            String good = tool.save("--snapshot-compress");
            etcd.raiseAlarm(Alarm.CORRUPT);

            Result result = tool.run("save", "--snapshot-compress", "--prune", "--snapshot-retention=1", "-o", "json")
                    .failed(3, "is suspect, because etcd had raised a CORRUPT alarm");

            assertThat(result.json().at("/suspect/0/reason").asText()).isEqualTo("corrupt-alarm");
            assertThat(api.records("/spec/snapshotName"))
                    .containsOnly(good, result.saved())
                    .hasSize(4);
            assertThat(api.get("events", "--namespace=default", "--field-selector=type=Warning")
                            .findValuesAsText("reason"))
                    .containsExactly("ETCDSnapshotSuspect");
            assertThat(Tool.BARE
                            .inProcess()
                            .with(bucket.flags())
                            .run("download", "latest", "--to", to)
                            .succeeded()
                            .err())
                    .contains("Verified " + bucket.location(good));
        }
    }

    @Test
    @Tag(EtcdServer.EVERY_VERSION)
    void theFileOfAMemberThatIsDeadBecomesASnapshot() throws IOException {
        EtcdServer etcd = EtcdServer.start("a").withKeys();
        String keys;
        try (etcd) {
            keys = etcd.keys();
            etcd.process().signal("TERM").finish();
        }
        String before = TestNode.fingerprint(etcd.database().getParent());

        assertThat(Tool.BARE
                        .inProcess()
                        .run("verify", etcd.database())
                        .exited(1)
                        .out())
                .contains("a member's own database");
        Tool.BARE.inProcess().run("download", etcd.database(), "--to", to).succeeded();

        assertThat(TestNode.fingerprint(etcd.database().getParent())).isEqualTo(before);
        assertThat(EtcdServer.keysRestoredFrom(to)).isEqualTo(keys);

        byte[] damaged = Files.readAllBytes(etcd.database());
        Arrays.fill(damaged, 2 * 4096, damaged.length, (byte) 0);
        Path copy = Programs.write(to.resolveSibling("damaged"), damaged);
        Tool.BARE
                .inProcess()
                .run("download", copy, "--to", to.resolveSibling("never"))
                .failed(1, "page");
        assertThat(to.resolveSibling("never")).doesNotExist();
    }

    @Test
    void stdoutGetsTheSnapshotAndNothingOfADamagedOne() {
        TestNode node = TestNode.of(EtcdServer.small());
        String name = node.tool().inProcess().save("--snapshot-compress");
        Programs.write(node.snapshots.resolve("rotten"), Samples.flipped(Samples.snapshot(3), 9000));

        Programs.Running download = node.tool().start("download", name, "--to", "-");
        download.finish().succeededCleanly();

        assertThat(EtcdServer.keysRestoredFrom(download.out()))
                .isEqualTo(EtcdServer.small().keys());
        assertThat(node.tool().run("download", "rotten", "--to=-").exited(1).out())
                .isEmpty();
        assertThat(Programs.SCRATCH.resolve("-")).doesNotExist();
    }

    @Test
    void aDiskThatFillsUnderADownloadIsBlamedAndNoOlderCopyIsTried() {
        TestNode node = TestNode.of(EtcdServer.small()).holding(Samples.names("on-demand-n1", 1));
        Programs.write(
                node.snapshots.resolve("on-demand-n1-1700009999.zip"), Samples.zipped(Samples.snapshot(600), "x"));

        node.tool()
                .afterMounting("mount -t tmpfs -o size=1m none " + to.getParent())
                .run("download", "latest", "--to", to, "--min-free-space=0")
                .failed(1, to.getParent().toString())
                .neverSaid("Passing over", "cannot read");
    }

    @Test
    void withNoRoomToCheckThePagesTheSaveStillSucceeds() {
        try (var etcd = EtcdServer.start(EtcdServer.MEMBER).filledWith("/registry/", 1000, 4000)) {
            Path small = to.getParent();
            Tool cramped = Tool.BARE.with(etcd.flags()).afterMounting("""
                    mount -t tmpfs -o size=2m none %s; mount --bind %1$s /var/tmp
                    mount --rbind /tmp /tmp; mount -o remount,bind,ro /tmp""".formatted(small));

            Result result = cramped.run("save", "--dir", small, "--snapshot-compress", "--min-free-space=0");

            assertThat(result.succeeded().lines("warning"))
                    .singleElement()
                    .asString()
                    .contains("were not checked", "no room");
        }
    }

    @Test
    void aPipeInASidecarsPlaceCostsNoSave() {
        TestNode node = TestNode.of(EtcdServer.small()).in(ApiServer.fresh().withNode("n1", EtcdServer.MEMBER));
        List<String> old = Samples.names("on-demand-n1", 1);
        Programs.write(node.holding(old).sidecar("other"), "");
        Programs.run("mkfifo", node.sidecar(old.getFirst())).succeeded();

        String name = node.tool().run("save").succeeded().saved();

        assertThat(node.files()).containsExactly(old.getFirst(), name);
    }

    @Test
    void aFileThatCannotBeLookedUpKeepsItsRecord() {
        ApiServer api = ApiServer.fresh().withNode("n1", EtcdServer.MEMBER);
        TestNode node = TestNode.of(EtcdServer.small()).in(api);
        String name = node.tool().inProcess().save();
        api.age(api.records("/metadata/name").getFirst(), "creationTimestamp");

        node.tool()
                .under(
                        "strace",
                        "-fqq",
                        "-o",
                        "/dev/null",
                        "-P",
                        node.snapshots.resolve(name),
                        "-e",
                        "inject=%file:error=EIO")
                .run("reconcile")
                .said("Input/output error");

        assertThat(api.records("/spec/snapshotName")).containsExactly(name);
    }

    @Test
    void withTheApiServerDownTheDefaultCountPrunesNothing() {
        List<String> names = Samples.names("on-demand-n1", 9);
        TestNode node = TestNode.of(EtcdServer.small()).holding(names);
        Programs.write(
                node.kubeconfig(),
                ApiServer.kubeconfigFor("https://127.0.0.1:" + Programs.freePort(), Pki.SHARED.identity("/CN=admin")));

        node.tool().inProcess().run("prune").said("Nothing is pruned", "the server's own could not be read");
        assertThat(node.files()).isEqualTo(names);

        node.tool().inProcess().run("prune", "--snapshot-retention=2").succeeded();
        assertThat(node.files()).hasSize(2);
    }
}
