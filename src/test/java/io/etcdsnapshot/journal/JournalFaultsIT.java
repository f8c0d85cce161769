package io.etcdsnapshot.journal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.catalog.Baseline;
import io.etcdsnapshot.testbed.EtcdCluster;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.HttpProxy;
import io.etcdsnapshot.testbed.JournalNode;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens, a span that is shown can be built, and what is missing is shown as a gap. */
class JournalFaultsIT {
    @AutoClose
    private final EtcdServer etcd = EtcdServer.start("a").withKeys();

    @AutoClose
    private final JournalNode node = new JournalNode(etcd);

    private void journalSoFar() {
        node.start();
        etcd.put("/k", "journaled");
        node.awaitCaughtUp("local", etcd);
        node.stop().succeededCleanly();
    }

    private void assertGap(String why) {
        node.launch().awaitWords("The journal has a gap, because " + why).awaitWords("Took a base");
        etcd.put("/k", "behind the gap");
        node.awaitCaughtUp("local", etcd);
        assertThat(node.gaps("local")).singleElement().asString().startsWith(why);
        node.assertHolds(etcd);
    }

    @Test
    void afterSigkillATornTailIsDroppedAndFetchedAgain() throws IOException {
        try (Programs.Running killed = node.tool().start("journal", "--flush=1h")) {
            Programs.await("the journal", () -> killed.errors().contains("Following etcd at"));
            etcd.put("/k", "whole");
            etcd.put("/k", "torn");
            node.awaitCaughtUp("local", etcd);
        }
        Path tail = Script.files(node.journal, "tail").getFirst();
        String content = new String(Files.readAllBytes(tail), ISO_8859_1);
        Files.write(tail, content.substring(0, content.indexOf("torn") + 2).getBytes(ISO_8859_1));
        etcd.put("/k", "meanwhile");

        Programs.Running next = node.tool().start("journal");
        node.awaitCaughtUp("local", etcd);
        next.signal("TERM")
                .finish()
                .exited(143)
                .said("The journal has stopped.")
                .neverSaid("level=warning", "level=fatal", "Took a base");

        node.assertHolds(etcd);
        assertThat(Script.files(node.journal, "tail")).isEmpty();
    }

    @Test
    @Tag(EtcdServer.EVERY_VERSION)
    void aRestartOfEtcdLeavesNoGap() {
        Machine.Running journal = node.start();
        etcd.put("/k", "before");
        etcd.close();
        journal.awaitWords("Following the datastore has failed");
        etcd.restart();
        etcd.ready().put("/k", "after");
        node.awaitCaughtUp("local", etcd);

        assertThat(node.gaps("local")).isEmpty();
        node.assertHolds(etcd);
        journal.awaitWords("Following the datastore works again.");
    }

    @Test
    void norDoesAChangeOfLeaderOrTheLossOfTheMemberThatIsFollowed() {
        try (var cluster = new EtcdCluster();
                var follower = new JournalNode(
                        "n1", Programs.words(cluster.a.flags(), "--endpoints", String.join(",", cluster.urls())), "")) {
            cluster.makeLeader(cluster.a);
            Machine.Running journal = follower.start();
            EtcdCluster.putOnceLed(cluster.a, "/k", "under a");
            cluster.makeLeader(cluster.b);
            EtcdCluster.putOnceLed(cluster.b, "/k", "under b");
            cluster.cutOff(cluster.a);
            EtcdCluster.putOnceLed(cluster.b, "/k", "without a");
            journal.awaitWords("Following etcd at " + cluster.b.url());
            follower.awaitCaughtUp("local", cluster.b);

            assertThat(follower.gaps("local")).isEmpty();
            follower.assertHolds(cluster.b);
        }
    }

    /** Etcd 3.4 would send that revision without its deletion. */
    @ParameterizedTest
    @ValueSource(ints = {0, 3})
    @Tag(EtcdServer.EVERY_VERSION)
    void aCompactionThatItMissedIsAGap(int laterRevisions) {
        journalSoFar();
        etcd.ctl("del", "/k").succeeded();
        etcd.advanceBy(laterRevisions);
        long missed = etcd.revision() - laterRevisions;
        etcd.ctl("compact", etcd.revision(), "--physical").succeeded();
        etcd.put("/other", "key");

        assertGap("the datastore compacted its history");
        node.run("get", "latest", "/k", "--at-revision", missed).failed(1, "is in no journal");
        assertThat(node.run("get", "latest", "/k", "--at-revision", missed - 1)
                        .succeeded()
                        .out())
                .contains("journaled");
    }

    /** The cluster's id stays, the revision passes the journal's again, and the last write may even be the same. */
    @ParameterizedTest
    @ValueSource(strings = {"journaled", "of another history"})
    @Tag(EtcdServer.EVERY_VERSION)
    void aRestoreThatNothingElseShowsIsAGap(String lastValue) {
        Path snapshot = Programs.newDirectory().resolve("db");
        etcd.ctl("snapshot", "save", snapshot).succeeded();
        etcd.put("/lost", "by the restore");
        journalSoFar();
        JsonNode id = etcd.status().at("/header/cluster_id");
        etcd.close();
        Programs.run("rm", "-r", etcd.dataDir()).succeeded();
        Programs.run(
                        "etcdctl",
                        "snapshot",
                        "restore",
                        snapshot,
                        "--data-dir",
                        etcd.dataDir(),
                        "--name=a",
                        "--initial-cluster=a=" + etcd.peerUrl(),
                        "--initial-advertise-peer-urls",
                        etcd.peerUrl())
                .succeeded();
        etcd.restart();
        etcd.ready().put("/new", "since the restore");
        etcd.put("/k", lastValue);
        etcd.advanceBy(2);

        assertThat(etcd.status().at("/header/cluster_id")).isEqualTo(id);
        assertGap("the cluster was restored or replaced");
    }

    /** The new base ends in the empty row of a bump, which a watch never sends. */
    @Test
    @Tag(EtcdServer.EVERY_VERSION)
    void soIsOurOwnRestoreOfAMoment() {
        journalSoFar();
        node.start();
        node.awaitMark();
        node.stop();
        etcd.close();
        node.run("restore", "latest", "--at=now", "--data-dir", etcd.dataDir(), "--yes")
                .succeeded();
        etcd.restart();

        assertThat(etcd.ready().ctl("get", "/k").succeeded().out()).contains("journaled");
        assertGap("the cluster was restored or replaced");
    }

    /** Its raft log is put back with it, so that only the last revision's content tells. */
    @Test
    void soIsADiskThatWasPutBackFromAnImage() {
        Path image = Programs.newDirectory().resolve("image");
        etcd.close();
        Programs.run("cp", "-a", etcd.dataDir(), image).succeeded();
        etcd.restart();
        etcd.ready();
        journalSoFar();
        etcd.close();
        Programs.run("sh", "-c", "rm -r \"$1\" && mv \"$0\" \"$1\"", image, etcd.dataDir())
                .succeeded();
        etcd.restart();
        etcd.ready().put("/k", "of another history");

        assertGap("the cluster was restored or replaced");
    }

    @Test
    void soIsAClusterThatIsWipedWhileItIsFollowed() {
        Machine.Running journal = node.start();
        Instant before = node.awaitMark();
        etcd.close();
        Programs.run("rm", "-r", etcd.dataDir()).succeeded();
        etcd.restart();
        journal.awaitWords("the cluster was restored or replaced");
        journal.awaitWords("The new base is suspect");
        node.run("save", "--accept").succeeded();
        // The next base is due once the keys may have come back.
        etcd.ready().advanceBy(2 * Baseline.MANY_KEYS);
        node.awaitCaughtUp("local", etcd);

        assertThat(node.gaps("local")).hasSize(1);
        assertThat(node.run("get", "latest", "/registry/key-1", "--at", before)
                        .succeeded()
                        .out())
                .contains("value 1");
    }

    @Test
    void aChainThatHasLostASegmentIsNotBuiltOnAndABadBaseIsSentAgain() {
        Path share = Programs.newDirectory();
        try (var keeper = new JournalNode("n1", etcd.flags(), new StoresConfig().with("nas", "dir: " + share))) {
            keeper.start();
            etcd.put("/k", "journaled");
            keeper.awaitCaughtUp("nas", etcd);
            keeper.stop();
            Programs.write(Script.files(keeper.journal, "0000000001-").getFirst(), "");
            Programs.write(Script.files(keeper.journal, "r").getFirst(), "cut short");
            keeper.start().awaitWords("is missing or damaged").awaitWords("Took a base");
            etcd.put("/k", "in the new chain");
            keeper.awaitCaughtUp("nas", etcd);
            keeper.assertHolds(etcd, "--store=local");
            Programs.await("the new base", () -> Script.files(share, "r").size() == 2);
            keeper.stop();

            Script.files(share, "r").forEach(base -> Programs.write(base, "cut short"));
            keeper.start();
            keeper.awaitCaughtUp("nas", etcd);
            keeper.assertHolds(etcd, "--store=nas");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aClockThatIsSetBackAndCorrectedNeverGivesALaterWrite(boolean whileItRuns) {
        try (var keeper = new JournalNode(
                "n1", etcd.flags(), new StoresConfig().with("nas", "dir: " + Programs.newDirectory()))) {
            keeper.start();
            etcd.put("/k", "before");
            Instant before = keeper.awaitMark();
            for (int seconds : List.of(-90, 90)) {
                if (!whileItRuns) {
                    keeper.stop();
                }
                keeper.machine.stepClock(Duration.ofSeconds(seconds));
                if (!whileItRuns) {
                    keeper.start();
                }
                etcd.put("/k", "after a step of " + seconds);
                keeper.awaitCaughtUp("nas", etcd);
            }
            Instant after = keeper.awaitMark();

            Programs.await(
                    "both steps",
                    () -> keeper.spans("nas").stream()
                            .anyMatch(span -> span.path("kind").asText().equals("late")));
            assertThat(keeper.run("get", "latest", "/k", "--at", before)
                            .succeededCleanly()
                            .out())
                    .contains("before");
            keeper.run("get", "latest", "/k", "--store=nas", "--at", before.minusSeconds(60))
                    .failed(1, "does not reach back so far");
            assertThat(keeper.run("get", "latest", "/k", "--at", after)
                            .succeededCleanly()
                            .out())
                    .contains("after a step of 90");
        }
    }

    @Test
    void aDirectoryThatIsRemovedIsMadeAndLockedAgain() {
        node.start();
        Programs.run("mv", node.journal, node.snapshots.resolve(".away")).succeeded();
        etcd.put("/k", "afterwards");
        node.awaitCaughtUp("local", etcd);

        node.run("journal").failed(75, "another journal is running");
    }

    @Test
    void aDeadStoreHoldsUpNoOtherAndIsCaughtUpLater() {
        var dead = new AtomicBoolean(true);
        TestBucket bucket = Minio.plain().newBucket();
        Path share = Programs.newDirectory().resolve("unmounted");
        try (var proxy = new HttpProxy(
                        bucket.minio().url(),
                        (request, server) ->
                                dead.get() ? HttpProxy.Reply.error(403, "AccessDenied", "no") : server.get());
                var keeper = new JournalNode(
                        "n1",
                        etcd.flags(),
                        new StoresConfig()
                                .with("offsite", StoresConfig.at(proxy.url(), bucket.name()))
                                .with("share", "dir: " + share)
                                .with("well", "dir: " + Programs.newDirectory()))) {
            keeper.start()
                    .awaitWords("Sending changes to the store offsite has failed")
                    .awaitWords("Sending changes to the store share has failed");
            etcd.put("/k", "while two are down");
            keeper.awaitCaughtUp("well", etcd);
            assertThat(share).doesNotExist();

            dead.set(false);
            Programs.run("mkdir", share).succeeded();
            for (String store : List.of("offsite", "share")) {
                keeper.awaitCaughtUp(store, etcd);
                keeper.assertHolds(etcd, "--store", store);
            }
        }
    }

    /** Each command runs in the journal's mount namespace, where the snapshots and the journal share a small disk. */
    @Test
    void onASmallDiskItDropsItsOldestChainsAndLeavesRoomForASaveAndARestore() {
        try (var keeper = new JournalNode(
                        "n1", etcd.flags(), new StoresConfig().with("nas", "dir: " + Programs.newDirectory()));
                Programs.Running journal = keeper.tool()
                        .afterMounting("mount -t tmpfs -o size=160m none " + keeper.snapshots)
                        .start("journal", "--max-size=1Gi")) {
            List<Object> inside = List.of(
                    "nsenter", "--target", journal.process().pid(), "--user", "--mount", "--preserve-credentials");
            List<Object> tool = Programs.words(inside, Tool.PROGRAM, "--config", keeper.config, etcd.flags());
            keeper.awaitCaughtUp("nas", etcd);
            long first = etcd.revision();

            for (int round = 0; round < 32; round++) {
                etcd.grownBy(3);
                keeper.awaitCaughtUp("nas", etcd);
                etcd.ctl("compact", etcd.revision() - 1, "--physical").succeeded();
            }

            awaitLastBase(keeper, inside);

            assertThat(journal.errors())
                    .contains("before its time, because its disk is short of room")
                    .doesNotContain("must stay free");
            Programs.run(tool, "save", "--accept").succeeded();
            Programs.run(
                            tool,
                            "restore",
                            "latest",
                            "--at=now",
                            "--yes",
                            "--data-dir",
                            keeper.snapshots.resolve(".restored"))
                    .succeeded();
            assertThat(Programs.run(tool, "status", "--store=local", "-o=json")
                            .json()
                            .at("/journal/0/spans/0/fromRevision")
                            .asLong())
                    .isGreaterThan(first);
            assertThat(keeper.spans("nas").getFirst().path("fromRevision").asLong())
                    .isEqualTo(first);

            Programs.run(inside, "sh", "-c", "cat /dev/zero >\"$0\"", keeper.snapshots.resolve(".ballast"))
                    .exited(1);
            Programs.await(
                    "the pause", () -> journal.errors().contains("must stay free for etcd, a save and a restore"));
            // That is for the database as it has grown. When the journal began, 16 MiB would have done.
            assertThat(journal.errors()).containsPattern("and [3-9]\\d\\.\\d MiB must stay free");
            etcd.put("/k", "meanwhile");
            Programs.run(inside, "rm", keeper.snapshots.resolve(".ballast")).succeeded();
            keeper.awaitCaughtUp("nas", etcd);
            assertThat(keeper.gaps("nas")).isEmpty();
        }
    }

    /** The last burst may have ended a chain, which then goes as soon as the next has its base, even from under a reader. */
    private void awaitLastBase(JournalNode keeper, List<Object> inside) {
        for (String value : List.of("the burst is weighed", "the next chain has begun")) {
            etcd.put("/k", value);
            keeper.awaitCaughtUp("nas", etcd);
        }
        String newestHasBase = "cd \"$0\" && ls bases/*-$(ls *.json | tail -n 1 | cut -d . -f 1)-*.zst";
        Programs.await(
                "the newest chain's base",
                () -> Programs.run(inside, "sh", "-c", newestHasBase, keeper.journal)
                                .exit()
                        == 0);
    }
}
