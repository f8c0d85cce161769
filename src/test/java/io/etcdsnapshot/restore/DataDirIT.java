package io.etcdsnapshot.restore;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.testbed.EtcdCluster;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a real etcd makes of the data directories that we write. */
@Tag(EtcdServer.EVERY_VERSION)
class DataDirIT {
    private static final String PEER = "http://127.0.0.1:1";

    private final Machine machine = new Machine();
    private final Path data = machine.root.resolve("etcd");

    private Path save(EtcdServer etcd) {
        Path directory = Programs.newDirectory();
        return directory.resolve(machine.run("save", etcd.flags(), "--dir", directory)
                .succeeded()
                .saved());
    }

    private static List<Object> served(EtcdServer etcd) {
        JsonNode all = etcd.ctl("get", "", "--from-key", "-w=json").succeeded().json();
        return List.of(
                all.path("kvs"),
                all.at("/header/revision"),
                etcd.ctl("get", "/registry/key-1", "--rev=7").succeeded().out(),
                etcd.ctl("endpoint", "hashkv", "-w=json").succeeded().json().at("/0/HashKV/hash"),
                etcd.ctl("lease", "list").succeeded().out(),
                etcd.ctl("role", "list").succeeded().out());
    }

    @Test
    void oursServesWhatEtcdsOwnRestoreDoes() {
        Path snapshot;
        try (var source = EtcdServer.start("a").withKeys().filledWith("/bulk/", 3000, 300)) {
            String lease =
                    source.ctl("lease", "grant", "9000").succeeded().out().split(" ", -1)[1];
            source.ctl("put", "/leased", "x", "--lease", lease).succeeded();
            source.ctl("del", "/registry/key-1").succeeded();
            source.ctl("role", "add", "reader").succeeded();
            source.ctl("compact", "5").succeeded();
            snapshot = save(source);
        }
        Path theirs = machine.root.resolve("theirs");
        Programs.run("etcdctl", "snapshot", "restore", snapshot, "--data-dir", theirs)
                .succeeded();

        machine.run("restore", snapshot, "--data-dir", data, "--bump-revision=0", "--yes")
                .succeededCleanly();

        try (var ours = new EtcdServer("a", data, true).ready();
                var reference = new EtcdServer("a", theirs, true).ready()) {
            assertThat(served(ours)).isEqualTo(served(reference));
        }
    }

    @Test
    void aBumpedMemberTakesWritesRestartsAndIsSavedAndRestoredAgain() {
        Path snapshot;
        String keys;
        try (var source = EtcdServer.start("a").withKeys().filledWith("/bulk/", 3000, 300)) {
            keys = source.keys();
            source.raiseAlarm(Alarm.NOSPACE);
            snapshot = save(source);
        }
        Path wal = machine.root.resolve("wal");
        for (long billions = 1; billions <= 2; billions++) {
            machine.run("restore", snapshot, "--data-dir", data, "--wal-dir", wal, "--yes")
                    .succeededCleanly();
            try (var etcd = new EtcdServer("a", data, true, "--wal-dir", wal).ready()) {
                assertThat(etcd.revision() / 1_000_000_000).isEqualTo(billions);
                assertThat(etcd.ctl("get", "/registry/key-1", "--rev=6").err()).contains("has been compacted");
                etcd.filledWith("/more/", 500, 300).put("/round", "" + billions);
            }
            try (var etcd = new EtcdServer("a", data, true, "--wal-dir", wal).ready()) {
                etcd.ctl("compact", etcd.revision(), "--physical").succeeded();
                assertThat(etcd.keys()).isEqualTo(keys);
                assertThat(etcd.ctl("get", "/round", "--print-value-only").out())
                        .isEqualTo(billions + "\n");
                snapshot = save(etcd);
            }
            Programs.run("etcdctl", "snapshot", "status", snapshot).succeeded();
        }
    }

    @Test
    void aHistoryThatFillsTheQuotaIsCompactedAway() {
        Path snapshot;
        try (var source = EtcdServer.start("a").withKeys().filledWith("/bulk/", 3000, 1000)) {
            source.ctl("del", "--prefix", "/bulk/").succeeded();
            snapshot = save(source);
        }
        machine.run("restore", snapshot, "--data-dir", data, "--yes").succeededCleanly();

        try (var etcd = new EtcdServer("a", data, true, "--quota-backend-bytes=2000000").ready()) {
            Programs.await("the compaction", () -> etcd.process().errors().contains("finished scheduled compaction"));
            etcd.ctl("defrag").succeeded();
            etcd.put("/registry/after", "x");
        }
    }

    /** etcd 3.5 leaves the old URL in its database. */
    @Test
    void aPeerUrlThatWasUpdatedIsRestoredAsItWasThen() {
        Path snapshot;
        try (var source = EtcdServer.start("a").withKeys()) {
            String id = source.ctl("member", "list").succeeded().out().split(",", -1)[0];
            source.ctl("member", "update", id, "--peer-urls", PEER).succeeded();
            snapshot = save(source);
        }

        assertThat(machine.run("restore", snapshot, "--data-dir", data, "--dry-run")
                        .succeeded()
                        .out())
                .contains("a at " + PEER + " (this node)");
    }

    /** kubeadm grows every cluster this way. etcd 3.5 then has no name for the second member in its database. */
    @Test
    void aMemberThatJoinedLaterIsRestoredToo() {
        String peer = "http://127.0.0.1:" + Programs.freePort();
        List<Object> atPeer = List.of(
                "--listen-peer-urls=" + peer, "--initial-advertise-peer-urls=" + peer, "--initial-cluster=b=" + peer);
        Path snapshot;
        String first;
        try (var a = EtcdServer.start("a").withKeys()) {
            first = a.peerUrl();
            a.ctl("member", "add", "b", "--peer-urls", peer).succeeded();
            try (var b = EtcdServer.start(
                    "b", atPeer, "--initial-cluster-state=existing", "--initial-cluster=a=" + first + ",b=" + peer)) {
                EtcdCluster.putOnceLed(b, "/registry/both", "x");
                snapshot = save(b);
            }
        }

        JsonNode others = machine.run("restore", snapshot, "--data-dir", data, "--member=a", "--yes", "-o=json")
                .succeededCleanly()
                .json()
                .path("otherMembers");

        assertThat(others).hasSize(1);
        Path second = machine.root.resolve("second");
        machine.run(Scene.wordsOf(others.at("/0/command").asText()), "--data-dir", second)
                .succeededCleanly();
        try (var a = new EtcdServer("a", data, true, "--listen-peer-urls=" + first);
                var b = new EtcdServer("b", second, true, atPeer)) {
            EtcdCluster.putOnceLed(b.ready(), "/registry/again", "x");
            assertThat(a.ready().keys()).contains("/registry/both", "/registry/again");
            assertThat(a.ctl("member", "list").out()).contains("started, b, " + peer);
        }
    }

    @Test
    void theOtherMembersAreSentToTheBucketIfItHasTheSameCopy() {
        TestBucket bucket = Minio.plain().newBucket();
        List<Object> stores = Programs.words(bucket.flags(), "--dir", Programs.newDirectory());
        String name = machine.run("save", EtcdServer.small().flags(), stores)
                .succeeded()
                .saved();

        JsonNode plan = machine.run(
                        "restore",
                        "latest",
                        stores,
                        "--data-dir",
                        data,
                        "--initial-cluster=a=http://a:1,b=http://b:1",
                        "--member=a",
                        "--dry-run",
                        "-o=json")
                .succeeded()
                .json();

        assertThat(plan.at("/source/store").asText()).isEqualTo("local");
        assertThat(plan.at("/otherMembers/0/command").asText())
                .contains(" restore " + bucket.location(name) + " --member=b ");
    }

    @Test
    void theDirectoryOfARunningEtcdIsNeverTouched() {
        try (var etcd = new EtcdServer("a", data, true).ready().withKeys()) {
            Path snapshot = save(etcd);
            List<Object> restore = List.of("restore", snapshot, "--data-dir", data);

            machine.run(restore, "--yes")
                    .failed(
                            1,
                            "etcd is running on " + data,
                            "process " + etcd.process().process().pid());
            assertThat(machine.run(restore, "--dry-run").succeeded().out()).contains("etcd is running. Stop it first");
            Programs.run("rm", "-r", data.resolve("member")).succeeded();
            machine.run(restore, "--yes").failed(1, "etcd is running");

            assertThat(TestNode.namesIn(data)).isEmpty();
            assertThat(TestNode.namesIn(machine.root)).containsExactly("etcd", "proc");
        }
    }

    @Test
    void onKubeadmItWaitsUntilTheKubeletHasStoppedEtcd() throws IOException {
        var scene = new Scene().underKubeadm("cp1", PEER);
        Trees.remove(scene.data.resolve("member"));
        String manifests = Scene.filesIn(scene.manifests.getParent());
        Machine.Running restore;
        String keys;
        try (var etcd = new EtcdServer("cp1", scene.data, true).ready().withKeys()) {
            Files.copy(save(etcd), scene.snapshot, StandardCopyOption.REPLACE_EXISTING);
            keys = etcd.keys();
            etcd.put("/registry/later", "lost");
            List<Object> command = scene.command("--yes", etcd.flags());

            scene.machine.run(command, "--wait=1s").failed(1, "etcd is running", "rolled back");
            assertThat(Scene.filesIn(scene.manifests.getParent())).isEqualTo(manifests);
            assertThat(TestNode.namesIn(scene.data.getParent())).containsExactly("etcd");

            restore = scene.machine.start(command).awaitWords("for etcd to stop");
            assertThat(TestNode.namesIn(scene.manifests)).containsExactly("kube-vip.yaml");
            assertThat(etcd.keys()).contains("lost");
        }

        assertThat(restore.finish().succeededCleanly().out()).contains("this member is at revision 7, 1 ahead");
        assertThat(Scene.filesIn(scene.manifests.getParent())).isEqualTo(manifests);
        try (var etcd = new EtcdServer("cp1", scene.data, true).ready()) {
            assertThat(etcd.keys()).isEqualTo(keys);
            assertThat(etcd.ctl("member", "list").out()).contains(PEER);
        }
    }
}
