package io.etcdsnapshot.check;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.SummaryJson;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.text.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A machine that belongs to no cluster watches a share, whose copies have no summaries until it has read them. */
class FleetTest {
    private final Machine watcher = new Machine();
    private final Path share = Programs.newDirectory();
    private final Instant now = Instant.now();

    @BeforeEach
    void nameTheShare() {
        watcher.environment.put("TMPDIR", Programs.newDirectory().toString());
        new StoresConfig().with("nas", "dir: " + share, "plain: true").on(watcher);
    }

    private Path save(String folder, String node, String cluster, int hoursAgo) {
        return Programs.write(
                share.resolve(folder)
                        .resolve("scheduled-" + node + "-"
                                + now.minusSeconds(3600L * hoursAgo).getEpochSecond()),
                new BoltFile()
                        .ofCluster(cluster)
                        .withMember(node, "https://" + node + "." + cluster + ":2380")
                        .withKeys(20)
                        .snapshot());
    }

    /** The node is its etcd's only member. */
    private Path saveWithSummary(String node, String cluster, int hoursAgo) {
        Path copy = save("", node, cluster, hoursAgo);
        var etcd = new EtcdIdentity(
                node, List.of(new Member(node.length(), node, List.of("https://" + node + ".test:2380"))), 2379, "");
        Summary summary = Samples.summary(
                Programs.unchecked(() -> Files.readAllBytes(copy)),
                new Origin("k3s", node, ClusterId.of(cluster, etcd), ""));
        Programs.write(
                copy.resolveSibling("." + copy.getFileName() + ".summary"), Json.compact(SummaryJson.of(summary)));
        return copy;
    }

    private void mark() {
        Programs.write(share.resolve(TestNode.MARKER), "{}");
    }

    private List<String> rows(int exit, Object... flags) {
        return watcher.run("status", "-o=json", List.of(flags))
                .exited(exit)
                .json()
                .path("stores")
                .valueStream()
                .map(row -> Stream.of("status", "folder", "cluster")
                        .map(key -> row.path(key).asText("-"))
                        .collect(joining(" ")))
                .toList();
    }

    private JsonNode row(Object... flags) {
        return watcher.run("status", "-o=json", List.of(flags))
                .json()
                .path("stores")
                .get(0);
    }

    @Test
    void everyClusterInEveryFolderHasARowAndTheWorstComesFirst() {
        save("eu/a", "n1", "a", 1);
        save("eu/b", "n1", "b", 30);
        save("us", "n1", "c", 2);
        save("us", "n2", "d", 3);
        Programs.write(share.resolve("notes/report-2026-12"), "none of ours");

        assertThat(rows(1, "--recursive")).containsExactly("stale eu/b b", "ok us d", "ok us c", "ok eu/a a");
        assertThat(watcher.run("status", "--recursive")
                        .failed(1, "cluster b of", "eu/b/ is stale: 30h old")
                        .out()
                        .lines())
                .hasSize(5)
                .allMatch(line -> line.split(" +").length == 10);
        assertThat(rows(0, "--recursive", "--max-age=2d")).hasSize(4);
        assertThat(rows(0, "--recursive", "--cluster=c")).containsExactly("ok us c");
        watcher.run("status", "--recursive", "--cluster=x").failed(1, "no snapshot of cluster x");
    }

    @Test
    void twoClustersInOneFolderOrInTwoStoresNeedNoFlag() {
        save("", "n1", "a", 1);
        save("", "n2", "b", 30);
        assertThat(rows(1)).containsExactly("stale  b", "ok  a");

        save("x", "n1", "a", 1);
        save("y", "n2", "b", 2);
        new StoresConfig()
                .with("x", "dir: " + share.resolve("x"))
                .with("y", "dir: " + share.resolve("y"))
                .on(watcher);
        assertThat(rows(0)).containsExactly("ok  b", "ok  a");
    }

    @Test
    void aClusterThatAReinstallHasReplacedIsShownAndDoesNotFail() {
        save("edge", "n1", "old", 100);
        save("edge", "n1", "new", 1);
        var _ = watcher.run("verify", "--dir", share.resolve("edge"));
        Path metrics = watcher.root.resolve("status.prom");

        assertThat(rows(0, "--recursive", "--metrics-file", metrics))
                .containsExactly("ok edge new", "replaced edge old");
        assertThat(Programs.read(metrics).lines().filter(line -> line.contains("\"old\"")))
                .containsExactly("etcd_snapshot_replaced{store=\"nas\",folder=\"edge\",cluster_id=\"old\"} 1");
        assertThat(Programs.read(metrics))
                .contains("_stale{store=\"nas\",folder=\"edge\",cluster_id=\"new\"} 0", "_last_copy_good{");
    }

    @Test
    void aReinstallThatNobodyHasReadYetIsSeenToo() {
        save("edge", "n1", "old", 100);
        save("edge", "n1", "new", 1);
        assertThat(rows(0, "--recursive")).containsExactly("ok edge new", "replaced edge old");
    }

    @Test
    void aClusterThatHasStoppedBesideItsNamesakeIsNotReplacedByIt() {
        List.of(save("edge", "n1", "a", 60), save("edge", "n1", "b", 50), save("edge", "n1", "a", 1))
                .forEach(file -> watcher.run("verify", "--dir", file.getParent(), file.getFileName())
                        .succeeded());
        assertThat(rows(1, "--recursive")).containsExactly("stale edge b", "ok edge a");
    }

    @Test
    void aFolderWithNothingGoodLeftFails() {
        Programs.write(save("cut", "n1", "a", 1), "short");
        Programs.write(share.resolve("expired").resolve(TestNode.MARKER), "{}");
        save("well", "n1", "b", 1);

        assertThat(rows(1, "--recursive")).containsExactly("stale cut -", "stale expired -", "ok well b");
    }

    @Test
    void aClusterIsNotReplacedByAnotherEtcdOfItsNode() {
        save("a", "n1", "a", 100);
        Programs.write(
                share.resolve("a/events-n1-" + now.getEpochSecond()),
                new BoltFile()
                        .withMember(77, "events", "https://n1.a:2382")
                        .withKeys(20)
                        .snapshot());
        assertThat(rows(1, "--recursive")).hasSize(2).first().isEqualTo("stale a a");
    }

    @Test
    void aCloneDoesNotMakeItsOriginalLookFresh() {
        saveWithSummary("prod", "a", 240);
        saveWithSummary("prod", "a", 96);
        saveWithSummary("staging", "a", 192);
        saveWithSummary("staging", "a", 1);
        assertThat(rows(1, "--recursive")).containsExactly("stale  a", "ok  a");
        assertThat(rows(1)).containsExactly("stale  a", "ok  a");
        watcher.run("status", "--cluster=a").exited(1).said("a cluster and of its clone", "--recursive");
    }

    @Test
    void norDoesItsDrillCountForItsOriginal() {
        mark();
        saveWithSummary("prod", "a", 4);
        Programs.write(share.resolve(".check-1798000000000-drill-passed-ca978112ca1b.json"), "{}");
        assertThat(row().at("/lastDrill/result").asText()).isEqualTo("passed");
        assertThat(watcher.run("drill").succeeded().out()).doesNotContain("Never proved");

        saveWithSummary("staging", "a", 3);
        Path original = saveWithSummary("prod", "a", 2);
        saveWithSummary("staging", "a", 1);
        assertThat(lastDrills()).containsExactlyInAnyOrder("prod partial", "staging never");

        watcher.run("drill", original.getFileName(), "--etcd-binary=/bin/false").exited(1);
        assertThat(watcher.run("drill").succeeded().out()).contains("Never proved: that an etcd starts");
        assertThat(lastDrills()).containsExactlyInAnyOrder("prod failed", "staging partial");
    }

    private List<String> lastDrills() {
        return watcher.run("status", "-o=json")
                .json()
                .path("stores")
                .valueStream()
                .map(row -> row.at("/nodes/0").asText() + " "
                        + row.at("/lastDrill/result").asText("never"))
                .toList();
    }

    @Test
    void aCopyThatIsCutShortCountsAgainstItsClustersResult() {
        mark();
        Programs.write(save("", "n1", "a", 2), "short");
        save("", "n1", "a", 1);

        watcher.run("verify").exited(1);

        assertThat(watcher.run("status", "--since=1h", "-o=json").json().path("checks"))
                .map(check -> check.path("cluster").asText() + " "
                        + check.path("detail").asText())
                .containsExactly("a 1 of 2 copies passed");
    }

    @Test
    void anEtcdAtAnotherPortOfItsNodeIsNoSuccessorOfAClusterWhoseCopiesHaveExpired() {
        saveWithSummary("n1", "a", 1);
        note("a", "n1", 500, 2379);
        note("events", "n1", 900, 2381);
        assertThat(rows(1)).containsExactly("stale  events", "ok  a");
    }

    private void note(String cluster, String node, int hoursAgo) {
        note(cluster, node, hoursAgo, 0);
    }

    private void note(String cluster, String node, int hoursAgo, int port) {
        Programs.write(
                share.resolve(".cluster-" + Digests.shortSha256(cluster, 12) + "-"
                        + now.minusSeconds(3600L * hoursAgo).getEpochSecond()),
                "{\"version\":1,\"cluster\":\"" + cluster + "\",\"node\":\"" + node + "\",\"port\":" + port + "}");
    }

    @Test
    void aClusterWhoseCopiesHaveExpiredFailsUnlessItsNodeHasBegunAnotherSince() {
        save("", "n1", "a", 1);
        note("a", "n1", 500);
        note("before", "n1", 900);
        assertThat(rows(0, "--recursive")).containsExactly("ok  a");

        note("beside", "n2", 300);
        assertThat(rows(1)).containsExactly("stale  beside", "ok  a");
        note("namesake", "n1", 300);
        assertThat(rows(1, "--recursive")).contains("stale  namesake");
    }

    @Test
    void aClusterStaysReplacedWhenItsSuccessorMovesToAnotherNode() {
        saveWithSummary("n1", "old", 100);
        saveWithSummary("n2", "new", 1);
        note("new", "n1", 90);
        assertThat(rows(0, "--recursive", "--max-lag=1m")).containsExactly("ok  new", "replaced  old");
    }

    @Test
    void aWatcherThatHasDeletedACopyStillLeavesItsDiskOut() {
        save("", "n1", "a", 1);
        watcher.run("delete", "--store=nas", save("", "n1", "a", 2).getFileName())
                .succeeded();
        assertThat(rows(0, "--recursive")).containsExactly("ok  a");
    }

    @Test
    void aClusterWhoseClockRanAheadIsStillShown() {
        save("", "n1", "a", 1);
        save("", "n2", "b", -1000);
        assertThat(rows(1, "--recursive")).containsExactly("stale  b", "ok  a");
    }

    @Test
    void nothingIsLeftInADirectoryThatAServerMayRead() {
        Path copy = save("k3s", "n1", "a", 1);
        assertThat(rows(0, "--recursive")).hasSize(1);
        assertThat(copy.getParent().toFile().list()).hasSize(1);

        watcher.run("verify", "--store=local", "--dir", copy.getParent()).succeeded();
        assertThat(copy.getParent().toFile().list()).noneMatch(name -> name.contains("check"));

        Programs.write(share.resolve(".metadata/other"), "");
        watcher.run("verify", "--store=local", "--dir", copy.getParent()).succeeded();
        assertThat(copy.getParent().toFile().list()).noneMatch(name -> name.contains("check"));
        assertThat(row("--recursive").at("/lastVerify/result").asText()).isEqualTo("passed");
    }

    @Test
    void aDrillThatIsAskedWronglyIsNoFailureOfTheStoreButOneOfADamagedCopyIs() {
        mark();
        List<Path> copies = List.of(save("", "n1", "a", 1), save("", "n2", "b", 1));
        watcher.run("drill").exited(1).said("--cluster");
        watcher.run("drill", "--cluster=a", "--name=typo").exited(1);
        assertThat(watcher.run("status", "--since=1h", "-o=json").json().path("checks"))
                .isEmpty();

        Programs.unchecked(() -> Files.deleteIfExists(copies.getLast()));
        Programs.write(
                copies.getFirst(),
                Samples.flipped(Programs.unchecked(() -> Files.readAllBytes(copies.getFirst())), 5000));
        watcher.run("drill").exited(1);
        assertThat(watcher.run("status", "--since=1h", "-o=json").json().path("checks"))
                .map(check -> check.path("detail").asText())
                .containsExactly("it failed at fetch");
    }

    @Test
    void aStoreWithNoSnapshotAtAllFails() {
        assertThat(rows(1, "--recursive")).containsExactly("stale  -");
        new StoresConfig().with("nas", "dir: " + share.resolve("unmounted")).on(watcher);
        assertThat(rows(1, "--recursive")).containsExactly("unreadable  -");
    }

    @Test
    void aClusterWithNothingInTheWatchedSeriesIsStillShown() {
        save("a", "n1", "a", 1);
        assertThat(rows(0, "--recursive", "--scheduled")).containsExactly("ok a a");
        assertThat(rows(1, "--recursive", "--name=daily")).containsExactly("stale a a");
    }

    @Test
    void eachCheckLeavesItsResultForItsOwnClusterAndTheLastIsShown() {
        mark();
        Path first = save("", "n1", "a", 2);
        save("", "n1", "a", 1);
        assertThat(row().path("lastVerify").isNull()).isTrue();

        watcher.run("verify").succeeded();
        assertThat(row().at("/lastVerify/result").asText()).isEqualTo("passed");
        watcher.run("verify", "latest").succeeded();
        assertThat(row().at("/lastVerify/result").asText()).isEqualTo("spot");
        Programs.write(first, Samples.flipped(Programs.unchecked(() -> Files.readAllBytes(first)), 5000));
        watcher.run("verify").exited(1);
        watcher.run("verify", "latest").succeeded();
        assertThat(watcher.run("status").succeeded().err())
                .containsPattern("Store nas: last verify \\d+s ago, failed; last drill never");

        save("", "n2", "b", 1);
        assertThat(row("--cluster=b").path("lastVerify").isNull()).isTrue();
        assertThat(watcher.run("status", "--since=90d", "-o=json").json().path("checks"))
                .map(check -> check.path("result").asText() + ": "
                        + check.path("detail").asText())
                .containsExactly(
                        "passed: 2 of 2 copies passed",
                        "spot: 1 of 1 chosen copies passed",
                        "failed: 1 of 2 copies passed",
                        "spot: 1 of 1 chosen copies passed");
        watcher.stepClock(Duration.ofDays(91));
        assertThat(watcher.run("status", "--since=90d", "-o=json").json().path("checks"))
                .isEmpty();
    }

    @Test
    void theResultsAndTheNoteOfFormat3AreRead() {
        Path stored = Programs.copyOf(Path.of("src/test/resources/format-3/plain/share"));
        new StoresConfig().with("nas", "dir: " + stored).on(watcher);
        assertThat(watcher.run("status", "--since=2027-01-01T00:00:00Z", "-o=json")
                        .json()
                        .path("checks"))
                .map(check -> check.path("check").asText() + " "
                        + check.path("result").asText() + " by "
                        + check.path("node").asText())
                .containsExactly("verify passed by n1", "drill passed by n1");

        Programs.run("sh", "-c", "rm \"$0\"/on-demand-*", stored).succeeded();
        save("", "n2", "b", 1);
        Programs.run("cp", "--recursive", stored + "/.", share).succeeded();
        nameTheShare();
        watcher.run("status").failed(1, "of n1 in", "remove file://" + share + "/.cluster-");
    }

    @Test
    void aResultOfTheFirstVersionIsReadAndOneOfALaterVersionStillCounts() {
        save("", "n1", "a", 1);
        Programs.write(share.resolve(".check-1798000000000-drill-passed-ca978112ca1b.json"), """
                {"version":1,"time":"2026-12-23T04:26:40Z","check":"drill","result":"passed","cluster":"a","node":"desk","detail":"it\\u202e"}
                """);
        Programs.write(share.resolve(".check-1798000001000-verify-failed-ca978112ca1b.json"), "{\"version\":99}");

        assertThat(watcher.run("status", "--since=2026-12-01T00:00:00Z").out())
                .containsPattern("2026-12-23T04:26:40Z +nas +- +a +drill +passed +desk +it\\\\")
                .containsPattern("verify +failed .* cannot be read by this release");
    }

    @Test
    void resultsAreKeptForOverAYearAndAWrongClockNeitherEmptiesNorHeadsThem() {
        mark();
        save("", "n1", "a", 1);
        IntStream.range(0, 5).forEach(_ -> watcher.run("verify", "latest").succeeded());
        watcher.stepClock(Duration.ofDays(4000));
        watcher.run("verify").succeeded();
        watcher.stepClock(Duration.ofDays(-4000));

        assertThat(watcher.run("status", "--since=1h", "-o=json").json().path("checks"))
                .hasSize(4);
        assertThat(row().at("/lastVerify/result").asText()).isEqualTo("spot");
    }
}
