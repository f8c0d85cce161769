package io.etcdsnapshot.backup;

import static io.etcdsnapshot.testbed.Workbench.NOW;
import static io.etcdsnapshot.testbed.Workbench.OURS;
import static io.etcdsnapshot.testbed.Workbench.hoursAgo;
import static io.etcdsnapshot.testbed.Workbench.keeping;
import static io.etcdsnapshot.testbed.Workbench.under;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.backup.save.Save;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.check.Freshness;
import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.kube.ClusterFacts;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.EtcdCluster;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.Workbench;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Saves from a real etcd that is in trouble, each followed by a prune. */
@Tag(EtcdServer.EVERY_VERSION)
class SuspectSaveIT {
    private static final String NAMESPACE = "/registry/namespaces/kube-system";

    private final Workbench bench = new Workbench();

    private Outcome save(int keep, EtcdServer... members) {
        return bench.saveAndKeep(
                keep, bench.etcdAt(Stream.of(members).map(EtcdServer::url).toArray(String[]::new)));
    }

    private static List<Suspicion.Kind> kinds(Outcome outcome) {
        return outcome.suspicions().stream().map(Suspicion::kind).toList();
    }

    private Path file(Outcome outcome) {
        return bench.stores.local().path(outcome.saved().getFirst().name());
    }

    private void assertEachStoreHolds(Integer... hoursFromNow) {
        assertThat(List.of(bench.files(), bench.s3.names(), bench.vault.names()))
                .containsOnly(
                        Stream.of(hoursFromNow).map(hours -> hoursAgo(-hours)).toList());
    }

    private String latest() {
        return bench.download()
                .run("latest", SnapshotFilter.ANY, Programs.newDirectory(), Optional.empty())
                .snapshot()
                .verified()
                .copy()
                .name()
                .toString();
    }

    @Test
    void aMemberThatIsCutOffIsPassedOverAndAloneIsSuspect() {
        try (var cluster = new EtcdCluster()) {
            cluster.a.put("/registry/before", "the cut");
            cluster.cutOff(cluster.a);
            EtcdCluster.putOnceLed(cluster.b, "/registry/after", "the cut");
            Programs.await(
                    "the member to miss its leader", () -> !cluster.a.status().has("leader"));

            Outcome current = save(1, cluster.a, cluster.b, cluster.c);

            assertThat(current.failures()).isEmpty();
            assertThat(EtcdServer.keysRestoredFrom(file(current))).contains("/registry/after");

            for (int i = 0; i < 2; i++) {
                Outcome stale = bench.saveAndKeep(1, bench.etcdAt(Duration.ofSeconds(3), cluster.a.url()));
                assertThat(kinds(stale)).containsExactly(Suspicion.Kind.NO_LEADER);
                assertThat(stale.partly()).isTrue();
            }
            assertEachStoreHolds(1, 3);
            assertThat(latest()).isEqualTo(hoursAgo(-1));
            assertThat(bench.status(SnapshotFilter.ANY, Duration.ofHours(1))).allMatch(Freshness::stale);
        }
    }

    @Test
    void anElectionIsWaitedOut() {
        try (var cluster = new EtcdCluster()) {
            cluster.cutOff(cluster.a);
            EtcdCluster.putOnceLed(cluster.b, "/registry/missed", "by a");
            Programs.await(
                    "the member to miss its leader", () -> !cluster.a.status().has("leader"));

            try (Task<Outcome> save = Task.start(() -> save(1, cluster.a))) {
                Programs.await(
                        "the wait",
                        () -> bench.reports.details().stream().anyMatch(line -> line.contains("to elect a leader")));
                cluster.heal();

                assertThat(save.join().failures()).isEmpty();
                assertThat(EtcdServer.keysRestoredFrom(file(save.join()))).contains("/registry/missed");
            }
        }
    }

    @Test
    void noSpaceIsAWarningAndCorruptIsSuspect() {
        try (var etcd = EtcdServer.start("a").withKeys()) {
            etcd.raiseAlarm(Alarm.NOSPACE);
            assertThat(save(1, etcd).failures()).isEmpty();
            assertThat(bench.reports.warnings("NOSPACE")).hasSize(1);

            etcd.raiseAlarm(Alarm.CORRUPT);
            assertThat(kinds(save(1, etcd))).containsExactly(Suspicion.Kind.CORRUPT_ALARM);
            assertEachStoreHolds(1, 2);
        }
    }

    @Test
    void aPageThatIsZeroedUnderEtcdIsNamedAndTheNextMemberIsTried() throws IOException {
        try (var etcd = EtcdServer.start("a").filledWith("/registry/", 500, 100)) {
            save(1, etcd);
            long page = etcd.zeroThePageOf("/registry/250");

            Outcome damaged = save(1, etcd);

            assertThat(damaged.suspicions())
                    .singleElement()
                    .extracting(Suspicion::why)
                    .asString()
                    .contains("page " + page + " ");
            assertEachStoreHolds(1, 2);
            assertThat(bench.verify(SnapshotFilter.ANY, hoursAgo(-2)).copies())
                    .hasSize(3)
                    .allMatch(copy -> copy instanceof Verification.Damaged bad
                            && bad.problem().contains("page " + page + " "));

            try (var other = EtcdServer.start("b").filledWith("/registry/", 500, 100);
                    Task<Outcome> save = Task.start(() -> save(1, etcd, other))) {
                // The second try needs a name of its own.
                Programs.await(
                        "the next member",
                        () -> !bench.reports.warnings("Trying ").isEmpty());
                bench.clock.advance(Duration.ofHours(1));
                assertThat(save.join().failures()).isEmpty();
            }
            assertEachStoreHolds(4);
            assertThat(bench.verify(SnapshotFilter.ANY).failed()).isEmpty();
        }
    }

    @Test
    void aWipedEtcdReplacesNothingUntilThatIsAccepted() {
        try (var full = EtcdServer.start("a").filledWith("/registry/", 200, 10);
                var wiped = EtcdServer.start("a")) {
            full.put(NAMESPACE, BoltFile.namespace("ours"));
            IntStream.range(0, 2).forEach(_ -> save(2, full));

            IntStream.range(0, 3)
                    .forEach(_ -> assertThat(kinds(save(2, wiped))).containsExactly(Suspicion.Kind.SHRUNK));

            assertEachStoreHolds(1, 2, 4, 5);
            assertThat(latest()).isEqualTo(hoursAgo(-2));

            bench.clock.advance(Duration.ofHours(1));
            var accepting = new Save.Request("a", List.of(), false, true);
            assertThat(bench.save(bench.etcdAt(wiped.url()), List.of())
                            .run(accepting)
                            .failures())
                    .isEmpty();
            assertThat(save(2, wiped).failures()).isEmpty();
            assertEachStoreHolds(6, 7);
        }
    }

    @Test
    void aReleasesSnapshotsAndAnotherNodesCountAsMuchAsOurs() {
        bench.vault.plant(
                "a-n2-" + NOW.getEpochSecond(), new BoltFile().withKeys(400).snapshot());

        assertThat(kinds(save(1, EtcdServer.small()))).containsExactly(Suspicion.Kind.SHRUNK);
        assertThat(bench.vault.names()).hasSize(2);
    }

    @Test
    void aNewClusterStartsAfreshAndNeverPrunesTheOldOne() {
        try (var old = EtcdServer.start("a").filledWith("/registry/", 200, 10);
                var reinstalled = EtcdServer.start("a")) {
            bench.facts = ClusterFacts.NONE;
            old.put(NAMESPACE, BoltFile.namespace("old"));
            reinstalled.put(NAMESPACE, BoltFile.namespace("new"));
            save(1, old);

            IntStream.range(0, 2)
                    .forEach(_ -> assertThat(save(1, reinstalled).failures()).isEmpty());

            assertThat(bench.reports.warnings("new cluster"))
                    .singleElement()
                    .asString()
                    .contains("cluster old ");
            assertEachStoreHolds(1, 3);
        }
    }

    @Test
    void aWipedEtcdIsSuspectUnderAnyNodesName() {
        byte[] real = new BoltFile().ofCluster("theirs").withKeys(400).snapshot();
        bench.facts = ClusterFacts.NONE;
        bench.s3.plant(
                "a-n2-" + NOW.getEpochSecond(), real, Samples.summary(real, Samples.origin("n2", "theirs", ""), 401));

        assertThat(kinds(save(1, EtcdServer.small()))).containsExactly(Suspicion.Kind.SHRUNK);
    }

    @Test
    void aFileWithNoSummaryIsComparedWithWhateverItsSize() {
        bench.onDisk(
                hoursAgo(1) + ".zip",
                Samples.zipped(new BoltFile().withKeys(400).snapshot(), "x"));

        assertThat(kinds(save(1, EtcdServer.small()))).containsExactly(Suspicion.Kind.SHRUNK);
        assertThat(bench.files()).hasSize(2);
    }

    @Test
    void theOldClustersFilesStayThoughOnlyTheirPagesSayWhoseTheyAre() {
        bench.onDisk(hoursAgo(1), new BoltFile().ofCluster("old").withKeys(400));

        assertThat(save(1, EtcdServer.small()).failures()).isEmpty();
        assertThat(bench.reports.warnings("new cluster")).hasSize(1);

        bench.onDisk(hoursAgo(2), new BoltFile().ofCluster("ours"));
        save(1, EtcdServer.small());
        assertThat(bench.files()).containsExactly(hoursAgo(1), hoursAgo(-2));
    }

    @Test
    void aComparisonThatAnOutagePreventedIsMadeUpFor() {
        byte[] real = new BoltFile().withKeys(400).snapshot();
        bench.s3.plant(hoursAgo(1), real, Samples.summary(real, OURS, 400));
        bench.s3.denying(Blobs.Right.values());
        IntStream.range(0, 2)
                .forEach(_ -> assertThat(kinds(save(5, EtcdServer.small()))).isEmpty());
        bench.s3.allowingAll();

        assertThat(kinds(save(5, EtcdServer.small()))).containsExactly(Suspicion.Kind.SHRUNK);
        assertThat(bench.upload(under(keeping(5), List.of(bench.s3)))
                        .run(List.of(), false)
                        .failures())
                .hasSize(2);

        bench.prune(under(keeping(1), List.of(bench.s3))).run(false);
        assertThat(bench.s3.names()).containsExactly(hoursAgo(1), hoursAgo(-3));
        assertThat(bench.stores.local().list())
                .noneMatch(copy -> bench.run().catalog.get(copy).verdict().isGood());
    }

    @Test
    void aPlainEtcdAndAClusterInOneFolderPruneOnlyTheirOwn() {
        bench.facts = ClusterFacts.NONE;
        save(1, EtcdServer.small());
        try (var kubernetes = EtcdServer.start("a").withKeys()) {
            kubernetes.put(NAMESPACE, BoltFile.namespace("cluster"));
            IntStream.range(0, 2).forEach(_ -> save(1, kubernetes));
        }
        assertEachStoreHolds(1, 3);
    }
}
