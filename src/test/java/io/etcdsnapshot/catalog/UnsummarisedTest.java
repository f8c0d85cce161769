package io.etcdsnapshot.catalog;

import static io.etcdsnapshot.testbed.Workbench.hoursAgo;
import static io.etcdsnapshot.testbed.Workbench.keeping;
import static io.etcdsnapshot.testbed.Workbench.under;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.backup.save.Save;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.kube.ClusterFacts;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.SummaryJson;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Workbench;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Copies that a server, or someone else, has stored without a summary. */
class UnsummarisedTest {
    private static final byte[] FULL =
            new BoltFile().ofCluster("ours").withKeys(200).snapshot();
    private static final byte[] WIPED = new BoltFile().snapshot();

    private final Workbench bench = new Workbench();

    private String latest(SnapshotFilter wanted) {
        try (OpenSnapshot snapshot = bench.opener().toRestore("latest", wanted, bench.directory)) {
            return snapshot.name();
        }
    }

    private Optional<String> freshInS3() {
        return bench.status(SnapshotFilter.ANY.in(StoreId.S3), Duration.ofDays(1))
                .getFirst()
                .newest()
                .map(copy -> copy.name().toString());
    }

    private void prune(int keep) {
        bench.prune(under(keeping(keep), bench.stores.all())).run(false);
    }

    @Test
    void aWipedEtcdsIsNeitherLatestNorFreshAndPushesNothingOut() {
        for (int hours = 5; hours > 0; hours--) {
            bench.onDisk(hoursAgo(hours), hours > 3 ? FULL : WIPED);
            bench.s3.plant(hoursAgo(hours), hours > 3 ? FULL : WIPED);
        }

        assertThat(latest(SnapshotFilter.ANY)).isEqualTo(hoursAgo(4));
        assertThat(freshInS3()).contains(hoursAgo(4));
        prune(2);
        assertThat(List.of(bench.files(), bench.s3.names()))
                .containsOnly(List.of(hoursAgo(5), hoursAgo(4), hoursAgo(2), hoursAgo(1)));
    }

    @Test
    void anEmptyOneThatRelease2CalledGoodIsComparedAfterAll() {
        bench.onDisk(hoursAgo(2), FULL);
        String other = hoursAgo(1).replaceFirst("a", "before-restore");
        bench.s3.plant(
                other,
                WIPED,
                SummaryJson.read(
                        SummaryJson.of(Samples.summary(WIPED, Samples.origin("n1", "", TestNode.TOKEN_HASH), 0))));

        assertThat(latest(SnapshotFilter.ANY)).isEqualTo(hoursAgo(2));
        assertThat(bench.run().catalog.in(bench.s3).getFirst().verdict()).isInstanceOf(Verdict.Suspect.class);
    }

    @Test
    void aWipedEtcdsDoesNotMakeTheNextSaveGood() {
        var cluster = new SimulatedCluster("n", SimulatedCluster.Kind.PLAIN, 1, 200);
        bench.facts = ClusterFacts.NONE;
        bench.s3.plant(hoursAgo(2), cluster.state().snapshot());
        cluster.wiped = true;
        bench.onDisk(hoursAgo(1), cluster.state());

        Outcome outcome =
                bench.save(cluster.datastore(), List.of()).run(new Save.Request("a", List.of(), false, false));

        assertThat(outcome.suspicions()).map(Suspicion::kind).containsExactly(Suspicion.Kind.SHRUNK);
        assertThat(outcome.saved())
                .hasSize(3)
                .allSatisfy(copy ->
                        assertThat(bench.run().catalog.get(copy).verdict()).isInstanceOf(Verdict.Suspect.class));
    }

    @Test
    void aReaderThatSeesNoEarlierCopyDoesNotSettleWhatASaveCouldNot() {
        var cluster = new SimulatedCluster("n", SimulatedCluster.Kind.PLAIN, 1, 200);
        byte[] full = cluster.state().snapshot();
        bench.facts = ClusterFacts.NONE;
        bench.s3.plant(hoursAgo(2), full);
        bench.s3.failingToRead(hoursAgo(2));
        cluster.wiped = true;
        bench.save(cluster.datastore(), List.of()).run(new Save.Request("a", List.of(), false, false));

        var without = new Workbench("n1", bench.directory, bench.clock, new Workbench().s3, bench.vault);
        without.facts = ClusterFacts.NONE;
        var _ = without.status(SnapshotFilter.ANY, Duration.ofDays(1));

        assertThat(bench.run().catalog.onDisk().getLast().summary().map(Summary::compared))
                .contains(false);
    }

    @Test
    void aReadingThatWasGivenUpIsNotTakenForNothingToCompareWith() {
        bench.s3.plant(hoursAgo(2), FULL);
        bench.s3.readingFor(Duration.ofHours(1));
        bench.onDisk(hoursAgo(1), WIPED);
        Workbench.Run run = bench.run();
        try (Task<Boolean> reading =
                Task.start(() -> run.examiner.isGood(run.catalog.in(bench.s3).getFirst()))) {
            Programs.await("the reading", () -> bench.s3.readings() > 0);
            StoredCopy wiped = run.catalog.onDisk().getFirst();

            var _ = run.examiner.isGood(wiped);

            assertThat(wiped.summary().map(Summary::compared)).contains(false);
            reading.cancelAndWait(Duration.ofMinutes(1));
        }
    }

    @Test
    void aSlowStoreIsReadOnlyOnceTheLocalCopyIsSafe() {
        var cluster = new SimulatedCluster("n", SimulatedCluster.Kind.PLAIN, 1, 5);
        bench.s3.plant(hoursAgo(1), cluster.state().snapshot());
        bench.s3.readingFor(Duration.ofHours(1));

        try (Task<Outcome> save = Task.start(
                () -> bench.save(cluster.datastore(), List.of()).run(new Save.Request("a", List.of(), false, false)))) {
            Programs.await("the reading", () -> bench.s3.readings() > 0);

            assertThat(bench.files()).containsExactly(hoursAgo(0));
            save.cancelAndWait(Duration.ofMinutes(1));
        }
    }

    @Test
    void aDamagedOnePushesNoGoodOneOutAndIsRemembered() {
        bench.onDisk(hoursAgo(2), FULL);
        bench.onDisk(hoursAgo(1), Samples.flipped(FULL, FULL.length / 2));

        prune(1);

        assertThat(bench.files()).containsExactly(hoursAgo(2), hoursAgo(1));
        assertThat(bench.run().catalog.onDisk().getLast().verdict()).isInstanceOf(Verdict.Damaged.class);
    }

    @Test
    void whatVerifyFindsIsRememberedUntilTheCopyIsPutRight() {
        bench.s3.plant(hoursAgo(2), FULL);
        bench.s3.plant(hoursAgo(1), FULL);
        assertThat(freshInS3()).contains(hoursAgo(1));

        bench.s3.plant(hoursAgo(1), Samples.flipped(FULL, FULL.length / 2));
        assertThat(bench.verify(SnapshotFilter.ANY).failed()).hasSize(1);
        assertThat(freshInS3()).contains(hoursAgo(2));

        bench.s3.plant(hoursAgo(1), FULL);
        assertThat(bench.verify(SnapshotFilter.ANY).failed()).isEmpty();
        assertThat(freshInS3()).contains(hoursAgo(1));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oneIsReadOnceAndNotAtEveryStatus(boolean mayWrite) {
        bench.s3.plant(hoursAgo(1), FULL);
        if (!mayWrite) {
            bench.s3.denying(Blobs.Right.PUT);
        }

        assertThat(Stream.generate(this::freshInS3).limit(3)).containsOnly(Optional.of(hoursAgo(1)));
        assertThat(bench.s3.readings()).isOne();
    }

    @Test
    void oneThatCannotBeReadDoesNotMakeAStoreFresh() {
        bench.s3.plant(hoursAgo(1), FULL);
        bench.s3.failingToRead(hoursAgo(1));

        assertThat(freshInS3()).isEmpty();
        assertThat(bench.reports.warnings("Not counting 1 snapshot")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void afterAReinstallARestoreAsksWhichClusterIsMeant(boolean apiServerIsUp) {
        byte[] old = new BoltFile().ofCluster("old").snapshot();
        bench.s3.plant(hoursAgo(2), old, Samples.summary(old, Samples.origin("n1", "old", TestNode.TOKEN_HASH)));
        bench.onDisk(hoursAgo(1), FULL);
        bench.facts = apiServerIsUp ? bench.facts : ClusterFacts.NONE;

        assertThatThrownBy(() -> latest(SnapshotFilter.ANY.forRestore()))
                .hasMessageContainingAll("--cluster ID", "old", "ours");
        assertThat(latest(SnapshotFilter.ANY)).isEqualTo(hoursAgo(1));
    }
}
