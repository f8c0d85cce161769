package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalCommandsIT {
    private final TestNode node = TestNode.of(EtcdServer.small());
    private final Tool tool = node.tool().inProcess();

    @Test
    void listPrintsUpstreamsTableInLocalTime() {
        node.holding(List.of(
                "z-n1-1700000000",
                "on-demand-n1-1700000060",
                ".hidden",
                "x-n1-1700000000.part",
                "sub/y-n1-1700000000"));
        String prefix = "file://" + node.snapshots + "/";

        assertThat(tool.withVariable("TZ", "Asia/Kolkata")
                        .run("ls")
                        .succeededCleanly()
                        .out())
                .isEqualTo("Name                    Location" + " ".repeat(prefix.length() + 16) + "Size Created\n"
                        + "z-n1-1700000000         " + prefix
                        + "z-n1-1700000000         4128 2023-11-15T03:43:20+05:30\n"
                        + "on-demand-n1-1700000060 " + prefix
                        + "on-demand-n1-1700000060 4128 2023-11-15T03:44:20+05:30\n");
        assertThat(tool.run("list", "--name", "z").out().lines()).hasSize(2);
    }

    @Test
    void listPrintsUpstreamsJsonAndYaml() {
        assertThat(tool.run("l").out()).isEqualTo("Name Location Size Created\n");
        assertThat(tool.run("list", "-o=json").out())
                .isEqualTo(
                        "{\n    \"kind\": \"List\",\n    \"apiVersion\": \"v1\",\n    \"metadata\": {},\n    \"items\": null\n}\n");

        // A relative directory starts at the server's, and stays relative in locations.
        node.holding(List.of("on-demand-n1-1700000000")).configured("etcd-snapshot-dir: db/snapshots/");
        Programs.write(node.sidecar("on-demand-n1-1700000000"), "{\"b\":\"<on>\",\"a\":\"yes\"}");
        assertThat(tool.asProcess().run("list", "-o", "json").out()).isEqualTo("""
                {
                    "kind": "List",
                    "apiVersion": "v1",
                    "metadata": {},
                    "items": [
                        {
                            "kind": "ETCDSnapshotFile",
                            "apiVersion": "k3s.cattle.io/v1",
                            "metadata": {
                                "name": "local-on-demand-n1-1700000000",
                                "creationTimestamp": null,
                                "labels": {
                                    "etcd.k3s.cattle.io/snapshot-storage-node": "n1"
                                }
                            },
                            "spec": {
                                "snapshotName": "on-demand-n1-1700000000",
                                "nodeName": "n1",
                                "location": "file://db/snapshots/on-demand-n1-1700000000",
                                "metadata": {
                                    "a": "yes",
                                    "b": "\\u003con\\u003e"
                                }
                            },
                            "status": {
                                "size": "4128",
                                "creationTime": "2023-11-14T22:13:20Z",
                                "readyToUse": true
                            }
                        }
                    ]
                }
                """);
        assertThat(tool.asProcess().run("list", "-o", "yaml").out()).isEqualTo("""
                apiVersion: v1
                items:
                - apiVersion: k3s.cattle.io/v1
                  kind: ETCDSnapshotFile
                  metadata:
                    creationTimestamp: null
                    labels:
                      etcd.k3s.cattle.io/snapshot-storage-node: n1
                    name: local-on-demand-n1-1700000000
                  spec:
                    location: file://db/snapshots/on-demand-n1-1700000000
                    metadata:
                      a: "yes"
                      b: <on>
                    nodeName: n1
                    snapshotName: on-demand-n1-1700000000
                  status:
                    creationTime: "2023-11-14T22:13:20Z"
                    readyToUse: true
                    size: "4128"
                kind: List
                metadata: {}
                """);
    }

    @Test
    void aFileNameCannotForgeALine() {
        node.holding(List.of("evil\nfake row 1 2\033[2J"));
        assertThat(tool.run("list").out()).hasLineCount(2).contains("evil\\nfake row 1 2\\x1b[2J");
    }

    @Test
    void pruneAgesOutARenamedNodeAndLeavesOtherSeries() {
        List<String> others = List.of(
                "nightly-eu-n1-1600000000",
                "nightlyx-n1-1600000000",
                "nightly-notes.txt",
                "nightly-2024-01-15",
                "nightly-n1-1600000000.part",
                "nightly-n1-1600000000.sha256");
        byte[] ours = new BoltFile().ofCluster("ours").snapshot();
        node.holding(others);
        Stream.of("nightly-zeta-1700000100", "nightly-zeta-1700000200")
                .forEach(name -> Programs.write(node.snapshots.resolve(name), ours));
        Programs.write(
                node.snapshots.resolve("nightly-n1-1700000300.zip"), Samples.zipped(ours, "nightly-n1-1700000300"));
        Programs.write(node.sidecar("nightly-zeta-1700000100"), "{}");
        Tool prune = tool.with("prune", "--name", "nightly", "--snapshot-retention", "2");

        assertThat(prune.run("--dry-run")
                        .succeededCleanly()
                        .neverSaid("deleted")
                        .out())
                .containsPattern("remove +nightly-zeta-1700000100 +local +beyond retention=2")
                .containsPattern("keep +nightly-zeta-1700000200 +local +among the newest 2");
        assertThat(node.files()).hasSize(9);

        prune.run().succeededCleanly().said("Snapshot nightly-zeta-1700000100 deleted.");
        assertThat(node.files()).hasSize(8).doesNotContain("nightly-zeta-1700000100");
        assertThat(node.sidecar("nightly-zeta-1700000100")).doesNotExist();
    }

    @Test
    void damagedAndFutureFilesNeverPushOutGoodOnes() {
        node.holding(Samples.names("on-demand-n1", 2)).holding(List.of("on-demand-n1-9000000000"));
        Programs.write(node.snapshots.resolve("on-demand-n1-1700009000"), "cut short");
        Programs.write(
                node.snapshots.resolve("on-demand-n1-1700009100.zip"), Arrays.copyOf(Samples.contentFor("x.zip"), 500));

        tool.run("prune", "--snapshot-retention=1").succeeded().said("dated in the future");
        assertThat(node.files())
                .containsExactly("on-demand-n1-1700000060", "on-demand-n1-1700009100.zip", "on-demand-n1-9000000000");
    }

    @Test
    void calendarRulesReplaceTheDefaultCountAndGiveReasons() {
        node.holding(IntStream.range(0, 8)
                .mapToObj(i -> "on-demand-n1-" + (1_700_006_400L + i * 43_200L))
                .toList());
        JsonNode plan = tool.run("prune", "--keep-daily=2", "--keep-within=13h", "--dry-run", "-o", "json")
                .succeededCleanly()
                .json();

        assertThat(plan.path("retention").findValuesAsText("reason").subList(5, 8))
                .containsExactly("daily", "within 13h", "within 13h, daily");
        assertThat(plan.path("deleted")).hasSize(5);
        tool.run("prune", "--keep-daily=1", "--snapshot-retention=0")
                .succeededCleanly()
                .neverSaid("deleted");
        tool.run("prune", "--keep-daily=1", "--snapshot-retention=2").succeededCleanly();
        assertThat(node.files()).hasSize(2);
    }

    @Test
    void deleteTakesNamesAndLocations() {
        List<String> names = Samples.names("on-demand-n1", 3);
        node.holding(names);
        assertThat(tool.run("delete", "--dry-run", names.get(0))
                        .succeededCleanly()
                        .out())
                .contains("remove " + names.get(0));
        assertThat(node.files()).isEqualTo(names);

        tool.run("delete", names.get(0), "absent", "file://" + node.snapshots.resolve(names.get(1)))
                .succeeded()
                .said(
                        "level=info msg=\"Snapshot " + names.get(0) + " deleted.\"",
                        "level=warning msg=\"Snapshot absent not found.\"");
        assertThat(node.files()).containsExactly(names.get(2));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"../../token", "..", "/etc/hostname", "file://DIR/../../token", "sub/x", "s3://bucket/x", ""})
    void oneBadArgumentDeletesNothing(String bad) {
        node.holding(List.of("good", "sub/x"));
        String before = TestNode.fingerprint(node.data);
        tool.run("delete", "good", bad.replace("DIR", node.snapshots.toString()))
                .failed(2, "Error: ");
        assertThat(TestNode.fingerprint(node.data)).isEqualTo(before);
    }

    @Test
    void removalsThatFailAreReported() {
        node.holding(Samples.names("on-demand-n1", 4));
        Path pinned = node.snapshots.resolve("on-demand-n1-1700000000");
        tool.afterMounting("mount --bind " + pinned + " " + pinned)
                .run("prune", "--snapshot-retention=1")
                .failed(3, "could not delete on-demand-n1-1700000000", "busy");
        assertThat(node.files()).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"save", "list", "prune", "delete x"})
    void aMissingDirectoryIsNamedAndNeverMade(String command) {
        Path share = node.data.resolve("unmounted");
        tool.run(List.of(command.split(" ")), "--dir", share).failed(1, share + " does not exist");
        assertThat(share).doesNotExist();
    }

    @Test
    void aFullServerConfigWorksInSilence() {
        Path custom = Programs.newDirectory();
        Samples.names("on-demand-n1", 12)
                .forEach(name -> Programs.write(custom.resolve(name), Samples.contentFor(name)));
        node.configured(
                Programs.read(Path.of("src/test/resources/server-config.yaml")) + "etcd-snapshot-dir: " + custom);

        Result list = tool.asProcess().run("list").succeeded();
        assertThat(list.err()).isEmpty();
        tool.asProcess().run("prune", "--debug").succeeded().neverSaid("MARKER");
        tool.asProcess().run("doctor", "--debug").neverSaid("MARKER");
        assertThat(TestNode.namesIn(custom)).hasSize(12);

        Programs.write(Path.of(node.config + ".d/10-less.yaml"), "etcd-snapshot-retention: 10");
        tool.run("prune").succeededCleanly();
        assertThat(TestNode.namesIn(custom)).hasSize(10);
        tool.run("prune", "--snapshot-retention", "010").succeededCleanly();
        assertThat(TestNode.namesIn(custom)).hasSize(8);
    }

    @Test
    void theLogFileTakesBothStreams() {
        Path log = node.data.resolve("logs/snapshot.log");
        Result quiet =
                tool.asProcess().run("delete", "x", "--dry-run", "--log", log).succeeded();
        assertThat(quiet.out() + quiet.err()).isEmpty();

        tool.asProcess().run("list", "-l", log, "--alsologtostderr").said("Name Location");
        assertThat(Programs.read(log)).contains("Snapshot x not found.", "Name Location Size Created");
    }

    @Test
    void aResultThatCannotBeWrittenIsAFailure() {
        tool.under("sh", "-c", "exec \"$@\" >/dev/full", "sh").run("list").failed(1, "cannot write the result");
    }
}
