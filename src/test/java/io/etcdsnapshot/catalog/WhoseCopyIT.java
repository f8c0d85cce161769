package io.etcdsnapshot.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.testbed.EtcdCluster;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Real etcds that share a store, are wiped and are restored, each saved from a machine of its own. */
class WhoseCopyIT {
    private static final String KUBE_SYSTEM = "/registry/namespaces/kube-system";

    private final Path share = Programs.newDirectory();

    /** A machine with a directory of its own, and the share as a store. */
    private final class Site {
        final Machine machine = new StoresConfig()
                .with("share", "dir: " + share, "compression: none")
                .on(new Machine());
        final Path directory = Programs.newDirectory();
        String node;
        List<Object> etcd;

        Site(String node, EtcdServer etcd) {
            this.node = node;
            this.etcd = etcd.flags();
        }

        Result run(Object... arguments) {
            return machine.run(
                    "--distro=etcd",
                    "--node-name",
                    node,
                    "--dir",
                    directory,
                    "--snapshot-retention=1",
                    List.of(arguments),
                    etcd);
        }

        String save(Object... flags) {
            return run("save", "--prune", List.of(flags)).succeeded().saved();
        }

        /** As on the day of a restore, with no etcd to ask. */
        Result offline(Object... arguments) {
            return machine.run("--distro=etcd", "--node-name", node, "--dir", directory, List.of(arguments));
        }

        Result planRestore(Object... flags) {
            return offline(
                    "restore",
                    "latest",
                    "--data-dir",
                    Programs.newDirectory(),
                    "--single-member",
                    "--dry-run",
                    List.of(flags));
        }

        String freshInShare() {
            return run("status", "--store=share", "-o=json")
                    .json()
                    .at("/stores/0/newest/name")
                    .asText();
        }
    }

    private List<String> shared() {
        return TestNode.namesButSummariesIn(share).stream()
                .filter(name -> !name.startsWith("."))
                .toList();
    }

    @Test
    void twoPlainEtcdsSeeOnlyTheirOwnBeforeAndAfterARestore() {
        try (var billingEtcd = EtcdServer.start("billing").filledWith("/invoices/", 500, 10);
                var dnsEtcd = EtcdServer.start("dns").withKeys()) {
            var billing = new Site("billing", billingEtcd);
            var dns = new Site("dns", dnsEtcd);
            String invoices = billing.save();
            dns.save();
            String zones = dns.save();

            assertThat(shared()).containsExactly(invoices, zones);
            assertThat(List.of(billing.freshInShare(), dns.freshInShare())).containsExactly(invoices, zones);
            assertThat(new Site("billing", billingEtcd)
                            .planRestore()
                            .succeeded()
                            .out())
                    .contains(invoices);
            new Site("spare", billingEtcd).planRestore().failed(2, "--cluster ID");

            billingEtcd.close();
            billing.offline("restore", "latest", "--data-dir", billingEtcd.dataDir(), "--yes")
                    .succeeded();
            billingEtcd.restart();
            billingEtcd.ready();
            assertThat(billing.freshInShare()).isEqualTo(invoices);
            assertThat(billing.save()).isEqualTo(shared().getFirst());
            assertThat(shared()).hasSize(2).contains(zones);
        }
    }

    @Test
    void twoPlainEtcdsOnOneMachineAreToldApartByTheirPorts() {
        try (var billingEtcd = EtcdServer.start("default").filledWith("/invoices/", 500, 10);
                var dnsEtcd = EtcdServer.start("default").withKeys()) {
            var site = new Site("host", billingEtcd);
            String invoices = site.save();
            site.etcd = dnsEtcd.flags();
            site.run("status").exited(1);
            String zones = site.save();
            dnsEtcd.close();

            assertThat(shared()).containsExactly(invoices, zones);
            site.offline("download", "latest").failed(2, "--cluster ID");
            site.run("download", "latest").succeeded().said("Verified file://" + site.directory.resolve(zones));
            site.etcd = billingEtcd.flags();
            assertThat(site.freshInShare()).isEqualTo(invoices);
        }
    }

    @Test
    void twoThatRunTheSameProgramUnderOneNameKeepEachOthersCopies() {
        try (var one = EtcdServer.start("etcd0");
                var two = EtcdServer.start("etcd0")) {
            one.put("/schema", "1");
            two.put("/schema", "1");
            String first = new Site("n1", one).save();
            String second = new Site("n2", two).save();

            assertThat(shared()).containsExactly(first, second);
        }
    }

    @Test
    void theSeriesTellsWhichOfAMachinesEtcdsIsMeant() {
        try (var billing = EtcdServer.start("billing").filledWith("/invoices/", 20, 10);
                var dns = EtcdServer.start("dns").filledWith("/zones/", 20, 10)) {
            var site = new Site("n1", billing);
            site.run("save", "--name=billing").succeeded();
            String newest = site.run("save", "--name=billing").succeeded().saved();
            site.etcd = dns.flags();
            String zones = site.save("--name=dns");

            site.offline("prune", "--name=billing", "--snapshot-retention=1").succeededCleanly();
            site.offline("status", "--name=billing").succeeded();

            assertThat(shared()).containsExactly(newest, zones);
        }
    }

    @Test
    void threeMembersShareOneCountAndSoDoesARenamedNode() {
        try (var cluster = new EtcdCluster();
                var dnsEtcd = EtcdServer.start("dns").withKeys()) {
            cluster.a.withKeys();
            String zones = new Site("dns", dnsEtcd).save();
            String first = new Site("m1", cluster.a).save();
            assertThat(new Site("m2", cluster.b).freshInShare()).isEqualTo(first);
            new Site("m2", cluster.b).save();
            var last = new Site("m3", cluster.c);
            last.save();
            last.node = "renamed";
            String newest = last.save();

            assertThat(shared()).containsExactly(zones, newest);
            assertThat(TestNode.namesButSummariesIn(last.directory)).containsExactly(newest);
        }
    }

    @Test
    void clustersWhoseIdIsEncryptedAreToldApartAlsoAfterAReinstall() {
        try (var first = EtcdServer.start("a");
                var second = EtcdServer.start("b")) {
            first.put(KUBE_SYSTEM, "k8s:enc:kms:v2:vault:one");
            second.put(KUBE_SYSTEM, "k8s:enc:kms:v2:vault:two");
            var site = new Site("n1", first);
            String lost = site.save();
            String other = new Site("n2", second).save();
            first.wipe().put(KUBE_SYSTEM, "k8s:enc:kms:v2:vault:three");
            site.save();
            String reinstalled = site.save();

            assertThat(shared()).containsExactlyInAnyOrder(lost, other, reinstalled);
            assertThat(site.freshInShare()).isEqualTo(reinstalled);
            site.planRestore().failed(2, "--cluster ID");
        }
    }

    @Test
    void aWipeIsSuspectUnderAnotherName() {
        try (var etcd = EtcdServer.start("a").filledWith("/invoices/", 500, 10)) {
            var site = new Site("n1", etcd);
            String good = site.save();
            etcd.wipe();

            site.run("save", "--name=before-restore").failed(3, "is suspect", good);
            assertThat(site.planRestore().succeeded().out()).contains(good, "500 keys", "This is the last good state");
        }
    }

    @Test
    void afterAWipeUnderTheJournalNowIsTheLastGoodMoment() {
        try (var etcd = EtcdServer.start("a")) {
            var site = new Site("n1", etcd);
            Object[] journal = {
                "journal", "--flush=1s", "--distro=etcd", "--node-name=n1", "--dir", site.directory, etcd.flags()
            };
            Machine.Running running = site.machine.start(journal).awaitWords("Following etcd");
            try (Task<Result> _ = running.task()) {
                etcd.filledWith("/invoices/", 500, 10).advanceBy(30);
                long revision = etcd.revision();
                Programs.await(
                        "the share",
                        () -> site.run("status", "--store=share", "-o=json")
                                        .json()
                                        .at("/journal/0/spans/0/toRevision")
                                        .asLong()
                                == revision);
                etcd.wipe();
                running.awaitWords("The new base is suspect");
                Programs.await("the new base", () -> site.run("status").err().contains("newest base is suspect"));
                // A base is dated by the next whole second.
                Instant seen = Instant.now();
                Programs.await("its time", () -> Instant.now().isAfter(seen.plusSeconds(1)));

                assertThat(site.planRestore("--at=now").succeeded().out())
                        .contains(
                                "keys at revision " + revision,
                                "This is the last good state",
                                "etcd has started afresh");
                site.run("save", "--name=before-restore").failed(3, "is suspect");
            } finally {
                running.task().awaitCleanUp(Duration.ofMinutes(1));
            }
        }
        // The node is rebuilt, and its new journal starts on one key.
        try (var etcd = EtcdServer.start("a")) {
            etcd.put("/hello", "world");
            var rebuilt = new Site("n1", etcd);
            Machine.Running running = rebuilt.machine.start(
                    "journal", "--distro=etcd", "--node-name=n1", "--dir", rebuilt.directory, etcd.flags());
            try (Task<Result> _ = running.task()) {
                running.awaitWords("The new base is suspect").awaitWords("Following etcd");

                assertThat(rebuilt.planRestore("--at=now").succeeded().out())
                        .contains("501 keys", "This is the last good state");
            } finally {
                running.task().awaitCleanUp(Duration.ofMinutes(1));
            }
        }
    }

    @Test
    void aPlainEtcdsCopiesOfRelease2AreStillJudgedAndAgeOut() {
        Path fixtures = Programs.copyOf(Path.of("src/test/resources/format-2/plain"));
        Machine machine = new StoresConfig()
                .with("share", "dir: " + fixtures.resolve("share"))
                .on(new Machine());
        List<Object> flags = List.of("--distro=etcd", "--node-name=n1", "--dir", fixtures.resolve("snapshots"));
        Path data = Programs.newDirectory();

        assertThat(machine.run("verify", flags).exited(1).out().lines().map(line -> line.split(" +", -1)[0]))
                .containsExactly("ok", "ok", "SUSPECT", "SUSPECT");
        machine.run("download", "latest", "--cluster=none", flags).succeeded().said("200 keys");
        try (var etcd = EtcdServer.start("billing")) {
            etcd.close();
            machine.run(
                            "restore",
                            "latest",
                            "--data-dir",
                            data,
                            "--initial-cluster=billing=" + etcd.peerUrl(),
                            "--member=billing",
                            "--yes",
                            flags)
                    .succeeded();
            try (var restored = new EtcdServer("billing", data, true).ready()) {
                String newest = machine.run("save", "--prune", "--snapshot-retention=1", flags, restored.flags())
                        .succeeded()
                        .saved();

                assertThat(machine.run("list", "--wide", "-o=json", flags)
                                .json()
                                .path("copies")
                                .valueStream()
                                .filter(copy -> copy.path("verdict").asText().equals("good"))
                                .map(copy -> copy.path("name").asText()))
                        .containsExactly(newest, newest + ".zst");
            }
        }
    }
}
