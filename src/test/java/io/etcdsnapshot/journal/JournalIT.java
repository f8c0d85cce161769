package io.etcdsnapshot.journal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.JournalNode;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Minio;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestBucket;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A journal that follows a real etcd, and what a real etcd makes of its moments. */
class JournalIT {
    @AutoClose
    private final EtcdServer etcd = EtcdServer.start("a").withKeys();

    private static List<Object> served(EtcdServer etcd) {
        JsonNode all = etcd.ctl("get", "", "--from-key", "-w=json").succeeded().json();
        return List.of(
                all.path("kvs"),
                all.at("/header/revision"),
                etcd.ctl("endpoint", "hashkv", "-w=json").succeeded().json().at("/0/HashKV/hash"),
                etcd.ctl("lease", "list").succeeded().out());
    }

    @Test
    @Tag(EtcdServer.EVERY_VERSION)
    void etcdsOwnRestoreOfAMomentServesWhatTheClusterDidThen() {
        try (var node = new JournalNode(etcd)) {
            node.start();
            String lease = etcd.ctl("lease", "grant", "9000").succeeded().out().split(" ", -1)[1];
            etcd.ctl("put", "/leased", "x", "--lease", lease).succeeded();
            node.awaitCaughtUp("local", etcd);
            node.stop().succeededCleanly();
            // It has to catch up with these in fragments, one of which ends inside the deletion.
            etcd.filledWith("/bulk/" + "k".repeat(900), 4000, 10)
                    .grownBy(3)
                    .ctl("del", "--prefix", "/bulk/k")
                    .succeeded();
            node.start();
            etcd.filledWith("/more/", 3000, 900);
            List<Object> then = served(etcd);
            node.awaitCaughtUp("local", etcd);
            Instant time = node.awaitMark();
            etcd.ctl("del", "--prefix", "/registry/").succeeded();
            node.awaitCaughtUp("local", etcd);

            Path data = Programs.newDirectory().resolve("restored");
            Programs.run("etcdctl", "snapshot", "restore", node.download("--at", time), "--data-dir", data)
                    .succeeded();
            try (var restored = new EtcdServer("default", data, true).ready()) {
                assertThat(served(restored)).isEqualTo(then);
                assertThat(restored.ctl("lease", "timetolive", lease)
                                .succeeded()
                                .out())
                        .contains("TTL(9000s)");
                // bbolt now has to split, merge and free the pages that we wrote.
                restored.filledWith("/more/", 500, 10)
                        .ctl("compact", restored.revision(), "--physical")
                        .succeeded();
                restored.ctl("snapshot", "save", data.resolve("again")).succeeded();
                node.run("verify", data.resolve("again")).succeededCleanly();
            }
            node.run("drill", "--at", time).succeeded().said("from the journal");
            assertThat(node.run("diff", "latest", "live", "/registry/", "--prefix", "--at", time, "--exit-code")
                            .exited(1)
                            .out())
                    .contains("/registry/key-1");
        }
    }

    @Test
    void aLeaseThatRunsOutDeletesItsKeyInTheJournalToo() {
        try (var node = new JournalNode(etcd)) {
            node.start();
            String lease = etcd.ctl("lease", "grant", "3").succeeded().out().split(" ", -1)[1];
            long written = etcd.ctl("put", "/leased", "brief", "--lease", lease, "-w=json")
                    .succeeded()
                    .json()
                    .at("/header/revision")
                    .asLong();
            Programs.await("the lease to run out", () -> etcd.revision() > written);
            node.awaitCaughtUp("local", etcd);

            assertThat(node.run("get", "latest", "/leased", "--at-revision", written)
                            .succeeded()
                            .out())
                    .contains("brief");
            node.assertHolds(etcd);
        }
    }

    @Test
    void onK3sItStaysOutOfTheServersSightAndOutOfASavesWay() {
        TestBucket servers = Minio.plain().newBucket();
        TestNode k3s = TestNode.of(etcd);
        Path share = Programs.newDirectory();
        Path left = Programs.newDirectory();
        Machine machine = new StoresConfig()
                .with("nas", "dir: " + share, "compression: zip")
                .with("left", "dir: " + left, "no-journal: true")
                .on(new Machine());
        machine.environment.put("TMPDIR", Programs.newDirectory().toString());
        List<Object> flags = Programs.words("--config", k3s.config, servers.flags());
        String etcdsOwn = TestNode.fingerprint(k3s.etcd);
        Machine.Running journal = machine.start("journal", flags, "--flush=1s").awaitWords("Following etcd at");
        try (Task<Result> _ = journal.task()) {
            etcd.put("/after", "the base");
            Programs.await(
                    "the share to have it",
                    () -> machine.run("get", "latest", "/after", flags, "--store=nas", "--at-revision", etcd.revision())
                                    .exit()
                            == 0);
            assertThat(List.of(k3s.files(), servers.allKeys(), TestNode.namesIn(left)))
                    .allMatch(List::isEmpty);

            machine.run("journal", flags)
                    .failed(75, "another journal is running in " + k3s.server.resolve("db/journal"));
            machine.run("journal", flags, "--store=s3").failed(2, "never goes to the store s3");
            machine.run("journal", flags, "--journal-dir", k3s.snapshots.resolve(".j"))
                    .failed(2, "in the snapshot directory");
            machine.run("journal", flags, "--journal-dir", k3s.etcd.resolve("j"))
                    .failed(2, "inside etcd's own directory");
            machine.run("journal", flags, "--journal-dir", k3s.data).failed(2, "is the data directory");
            machine.run("journal", flags, "--flush=0").failed(2, "at least 1s");
            machine.run("save", flags, "--wait=0").succeededCleanly();
            assertThat(machine.finding("journal-nas", flags)).startsWith("ok: ");
        }
        journal.finish().succeededCleanly();
        assertThat(TestNode.namesIn(share.resolve(".journal/bases"))).anyMatch(name -> name.endsWith(".zip"));
        assertThat(TestNode.fingerprint(k3s.etcd)).isEqualTo(etcdsOwn);
    }

    @Test
    void oldChainsGoWholeFromTheDiskAndTheStoresButNotFromOneThatIsAppendOnly() {
        TestBucket bucket = Minio.plain().newBucket();
        Path vault = Programs.newDirectory();
        try (var node = new JournalNode(
                "n1",
                etcd.flags(),
                new StoresConfig()
                        .with("offsite", StoresConfig.at(bucket))
                        .with("vault", "dir: " + vault, "append-only: true"))) {
            Machine.Running journal = node.start("--base-every=1s", "--keep=2s");
            long first = etcd.revision();
            String firstChain = TestNode.namesIn(node.journal).getFirst();
            Stream.of("offsite", "vault").forEach(store -> node.awaitCaughtUp(store, etcd));
            etcd.put("/after", "the first base");
            Programs.await(
                    "a second chain", () -> Script.files(node.journal, "r").size() > 1);
            etcd.put("/after", "the second base");
            journal.awaitWords("Removed the chain file://").awaitWords("Removed the chain s3://");
            Stream.of("offsite", "vault").forEach(store -> node.awaitCaughtUp(store, etcd));
            node.stop().succeededCleanly();

            for (String store : List.of("local", "offsite")) {
                node.run("get", "latest", "/registry/key-1", "--store", store, "--at-revision", first)
                        .failed(1, "is in no journal");
                node.assertHolds(etcd, "--store", store);
            }
            node.run("get", "latest", "/registry/key-1", "--store=vault", "--at-revision", first)
                    .succeeded();
            assertThat(bucket.allKeys()).isNotEmpty().noneMatch(key -> key.contains(firstChain));
            node.run("verify").succeeded();
        }
    }

    /** The segments of format 1 are those of today, but lie straight in their chain's folder. */
    @Test
    void aJournalOfFormat1GoesOnWithoutAGapAndIsRolledUp() {
        try (var node = new JournalNode(etcd)) {
            node.start();
            etcd.put("/k", "before the upgrade");
            node.awaitCaughtUp("local", etcd);
            node.stop();
            long first = etcd.revision();
            Programs.run(
                            "sh",
                            "-ec",
                            "cd \"$0\"/2*-n1; mv 0*/* .; rmdir 0000000000; sed -i s/:2,/:1,/ ../*.json",
                            node.journal)
                    .succeeded();
            etcd.put("/k", "meanwhile");

            node.start().awaitWords("Took a base");
            etcd.put("/k", "after the upgrade");
            node.awaitCaughtUp("local", etcd);
            Programs.await(
                    "the roll-up",
                    () -> Script.layout(node.journal).stream().noneMatch(file -> file.startsWith("chain")));

            assertThat(node.gaps("local")).isEmpty();
            node.run("get", "latest", "/k", "--at-revision", first).succeededCleanly();
            node.assertHolds(etcd);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void onlyInKubernetesDoHeartbeatsWaitForTheNextChange(boolean kubernetes) {
        if (kubernetes) {
            etcd.put("/registry/namespaces/kube-system", BoltFile.namespace("quiet"));
        }
        try (var node = new JournalNode(
                "n1", etcd.flags(), new StoresConfig().with("nas", "dir: " + Programs.newDirectory()))) {
            node.start();
            node.awaitCaughtUp("nas", etcd);
            long quiet = etcd.revision();
            etcd.put("/registry/leases/kube-node-lease/n1", "renewed");
            if (kubernetes) {
                // The marks are a second apart, which is the time to flush.
                IntStream.range(0, 3).forEach(_ -> node.awaitMark());
                node.awaitCaughtUp("local", etcd);
                assertThat(node.spans("nas").getLast().path("toRevision").asLong())
                        .isEqualTo(quiet);
                etcd.put("/registry/secrets/shop/db", "changed");
            }

            node.awaitCaughtUp("nas", etcd);

            node.assertHolds(etcd, "--store=nas");
        }
    }

    @Test
    void aNodeThatRunsNoEtcdIsRefusedAsASaveIs() {
        var agent = new Machine();
        agent.write("var/lib/rancher/k3s/agent/client-kubelet.crt", "");

        Stream.of("save", "journal")
                .forEach(command -> agent.run(command, "--distro=k3s").failed(1, "is a k3s agent and runs no etcd"));
    }

    @Test
    void doctorAsksForALifecycleRuleInAnAppendOnlyStore() {
        try (var node = new JournalNode(
                "n1",
                etcd.flags(),
                new StoresConfig().with("vault", "dir: " + Programs.newDirectory(), "append-only: true"))) {
            node.start();
            node.awaitCaughtUp("vault", etcd);

            assertThat(node.machine.finding("journal-vault-expiry", "--config", node.config, etcd.flags()))
                    .startsWith("warn")
                    .contains("lifecycle rule");
        }
    }

    @Test
    void twoNodesShareAStoreWithoutKnowingOfEachOther() {
        var stores = new StoresConfig().with("nas", "dir: " + Programs.newDirectory());
        try (var one = new JournalNode("n1", etcd.flags(), stores);
                var other = new JournalNode("n2", etcd.flags(), stores)) {
            one.start();
            etcd.put("/k", "only the first saw this");
            other.start();
            etcd.put("/k", "both saw this");
            one.awaitCaughtUp("local", etcd);
            one.stop().succeededCleanly();
            etcd.put("/k", "only the second saw this");
            other.awaitCaughtUp("nas", etcd);

            LongStream.rangeClosed(etcd.revision() - 2, etcd.revision())
                    .forEach(revision -> one.run("get", "latest", "/k", "--store=nas", "--at-revision", revision)
                            .succeeded());
            assertThat(one.spans("nas")).map(span -> span.path("node").asText()).contains("n1", "n2");
            one.assertHolds(etcd);
        }
    }

    @Test
    void thatOfAnotherPlainEtcdInTheSameStoreIsNotTakenForOurs() {
        var stores = new StoresConfig().with("nas", "dir: " + Programs.newDirectory());
        try (var ours = new JournalNode("n1", etcd.flags(), stores);
                var theirs = new JournalNode("n2", EtcdServer.small().flags(), stores);
                var bare = new JournalNode("n3", List.of(), stores)) {
            ours.start();
            ours.awaitCaughtUp("nas", etcd);
            ours.stop();
            theirs.start();
            theirs.awaitCaughtUp("nas", EtcdServer.small());
            theirs.awaitMark();

            assertThat(ours.run("get", "latest", "/registry/key-1", "--at=now")
                            .succeeded()
                            .said("another cluster", "-n2-")
                            .out())
                    .contains("of " + etcd.port());
            assertThat(ours.spans("nas"))
                    .map(span -> span.path("node").asText())
                    .containsOnly("n1");
            bare.run("get", "latest", "/registry/key-1", "--at=now").failed(2, "several clusters", "--cluster ID");
            bare.run("get", "latest", "/registry/key-1", "--at=now", "--node-name=n2")
                    .succeeded();
        }
    }

    @Test
    void whatABucketStillHoldsOfADeletedJournalCanBeUsed() {
        TestBucket bucket = Minio.plain().newBucket("--with-lock");
        try (var node =
                new JournalNode("n1", etcd.flags(), new StoresConfig().with("offsite", StoresConfig.at(bucket)))) {
            node.start();
            etcd.put("/after", "the base");
            node.awaitCaughtUp("offsite", etcd);
            node.stop().succeededCleanly();
            bucket.minio()
                    .mc("rm", "--recursive", "--force", "m/" + bucket.name())
                    .succeeded();

            node.run("get", "latest", "/after", "--store=offsite", "--at-revision", etcd.revision())
                    .exited(1);
            node.assertHolds(etcd, "--store=offsite", "--deleted");
        }
    }
}
