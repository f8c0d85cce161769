package io.etcdsnapshot.backup;

import static io.etcdsnapshot.testbed.Workbench.OURS;
import static io.etcdsnapshot.testbed.Workbench.hoursAgo;
import static io.etcdsnapshot.testbed.Workbench.keeping;
import static io.etcdsnapshot.testbed.Workbench.locations;
import static io.etcdsnapshot.testbed.Workbench.under;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.check.Freshness;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.kube.ClusterFacts;
import io.etcdsnapshot.os.DirectoryLock;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.records.RecentChanges;
import io.etcdsnapshot.retention.KeepRule;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.retention.Reason;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.Workbench;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PruneTest {
    private final Workbench bench = new Workbench();

    @Test
    void anEncryptedFileWithoutASummaryMayBeAnotherClustersAndStays() {
        bench.onDisk(hoursAgo(3) + ".zst.age", "age-encryption.org/v1\n-> X25519".getBytes(UTF_8));
        bench.onDisk(hoursAgo(2), hoursAgo(1));

        bench.prune(under(keeping(1), List.of(bench.stores.local()))).run(false);

        assertThat(bench.files()).containsExactly(hoursAgo(3) + ".zst.age", hoursAgo(1));
    }

    private Outcome prune(Policy policy, boolean dryRun) {
        return bench.prune(under(policy, bench.stores.all())).run(dryRun);
    }

    @Test
    void eachStoreFollowsItsOwnPolicy() {
        bench.everywhere(hoursAgo(3), hoursAgo(2), hoursAgo(1));

        Outcome outcome = bench.prune(List.of(
                        new Destination(bench.stores.local(), () -> keeping(1)),
                        new Destination(bench.s3, () -> keeping(2)),
                        new Destination(bench.vault, () -> keeping(0))))
                .run(false);

        assertThat(bench.files()).containsExactly(hoursAgo(1));
        assertThat(bench.s3.names()).containsExactly(hoursAgo(2), hoursAgo(1));
        assertThat(bench.vault.names()).containsExactly(hoursAgo(3), hoursAgo(2), hoursAgo(1));
        assertThat(locations(outcome.deleted()))
                .containsExactly(
                        "file:///snapshots/" + hoursAgo(3),
                        "file:///snapshots/" + hoursAgo(2),
                        "memory://s3/" + hoursAgo(3));
        assertThat(bench.recorded)
                .singleElement()
                .extracting(RecentChanges::deleted)
                .isEqualTo(outcome.deleted());
    }

    @Test
    void aDryRunDecidesTheSameAndChangesNothing() {
        bench.everywhere(hoursAgo(2), hoursAgo(1));

        Outcome planned = prune(keeping(1), true);

        assertThat(List.of(bench.files(), bench.s3.names(), bench.vault.names()))
                .containsOnly(List.of(hoursAgo(2), hoursAgo(1)));
        assertThat(bench.recorded).isEmpty();
        assertThat(bench.reports.of(BackupEvent.Deleted.class)).isEmpty();
        assertThat(prune(keeping(1), false)).isEqualTo(planned);
    }

    @Test
    void aStoreThatFailsCostsNoOther() {
        bench.everywhere(hoursAgo(2), hoursAgo(1));
        bench.s3.denying(Blobs.Right.DELETE);

        Outcome outcome = prune(keeping(1), false);

        assertThat(bench.s3.names()).containsExactly(hoursAgo(2), hoursAgo(1));
        assertThat(List.of(bench.files(), bench.vault.names())).containsOnly(List.of(hoursAgo(1)));
        assertThat(outcome.partly()).isTrue();
        assertThat(outcome.failures())
                .map(Failure::sentence)
                .containsExactly("could not delete " + hoursAgo(2) + ": s3 denies DELETE");
        assertThat(bench.recorded.getFirst().retentionFailures()).containsOnlyKeys(StoreId.S3);
        assertThat(bench.recorded.getFirst().outOfReach()).containsExactly(StoreId.S3);
    }

    @Test
    void nothingGoesFromAStoreThatWillNotSayWhoseItsCopiesAre() {
        bench.s3.holding(List.of(hoursAgo(2), hoursAgo(1))).denying(Blobs.Right.GET);

        assertThat(prune(keeping(1), false).failures()).hasSize(1);
        assertThat(bench.s3.names()).containsExactly(hoursAgo(2), hoursAgo(1));
    }

    @Test
    void eachCopyThatStaysHasItsReason() {
        bench.s3
                .holding(List.of(hoursAgo(5)), Samples.origin("n1", "theirs", ""))
                .holding(List.of(hoursAgo(4), hoursAgo(3), hoursAgo(-2)), OURS)
                .plant(hoursAgo(1), new byte[7]);
        var newest = new Reason.ChosenBy(new KeepRule.Newest(1));

        assertThat(prune(keeping(1), false).decisions())
                .map(decision -> Map.entry(
                        decision.copy().name().toString(), decision.reasons().getFirst()))
                .containsExactly(
                        Map.entry(hoursAgo(5), Reason.Exempt.OTHER_CLUSTER),
                        Map.entry(hoursAgo(4), new Reason.Beyond(keeping(1).retention())),
                        Map.entry(hoursAgo(3), new Reason.AmongGood(newest)),
                        Map.entry(hoursAgo(1), newest),
                        Map.entry(hoursAgo(-2), Reason.Exempt.FROM_THE_FUTURE));
        assertThat(bench.s3.names()).containsExactly(hoursAgo(5), hoursAgo(3), hoursAgo(1), hoursAgo(-2));
    }

    @Test
    void withoutOurClusterIdAMarkedCopyIsKept() {
        bench.facts = ClusterFacts.NONE;
        bench.s3.holding(List.of(hoursAgo(3), hoursAgo(2)), Samples.origin("n2", "ours", ""));

        prune(keeping(1), false);

        assertThat(bench.s3.names()).containsExactly(hoursAgo(3), hoursAgo(2));
        assertThat(bench.reports.warnings(""))
                .singleElement()
                .asString()
                .contains("Keeping 2 snapshots in memory://s3/");
    }

    @Test
    void aHeldLockIsBusyAndNothingGoes() {
        bench.everywhere(hoursAgo(2), hoursAgo(1));

        try (var _ = DirectoryLock.tryAcquire(bench.node.lockTarget()).orElseThrow()) {
            assertThatThrownBy(() -> prune(keeping(1), false))
                    .isInstanceOfSatisfying(
                            Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.BUSY));
        }
        assertThat(bench.files()).containsExactly(hoursAgo(2), hoursAgo(1));
    }

    @Test
    void anObjectThatLostItsSummaryGoesByItsTwinOnDisk() {
        bench.s3.holding(List.of(hoursAgo(2), hoursAgo(1)));
        byte[] twin = bench.s3.content(hoursAgo(1));
        bench.onDisk(hoursAgo(1), twin, Samples.suspect(Samples.summary(twin, OURS), Suspicion.CORRUPT_ALARM));

        prune(keeping(1), false);

        assertThat(bench.s3.names()).containsExactly(hoursAgo(2), hoursAgo(1));
        assertThat(bench.status(SnapshotFilter.ANY, Duration.ofMinutes(90))).allMatch(Freshness::stale);
    }

    private void assertKeptUnread(String name, CopyChecker checker, String why) {
        bench.onDisk(hoursAgo(1));

        Outcome outcome =
                bench.prune(under(keeping(1), bench.stores.all()), checker).run(false);

        assertThat(bench.files()).containsExactly(name, hoursAgo(1));
        assertThat(outcome.decisions().getFirst().reasons()).containsExactly(Reason.Exempt.UNREAD);
        assertThat(bench.reports.warnings("Keeping 1 snapshot"))
                .singleElement()
                .asString()
                .contains(why);
    }

    @Test
    void aZipWithNoSummaryStaysIfThereIsNoRoomToSeeWhoseItIs() {
        String name = hoursAgo(2) + ".zip";
        bench.onDisk(name, Samples.zipped(new BoltFile().ofCluster("theirs").snapshot(), "x"));
        var noRoom = new ScratchSpace(List.of(), bench.headroom);

        assertKeptUnread(name, new CopyChecker(noRoom, bench.self, Identities.NONE, bench.reports), "no room");
    }

    @Test
    void aFileWithNoSummaryStaysIfReadingItFails() {
        bench.s3
                .holding(List.of(hoursAgo(2)))
                .holding(List.of(hoursAgo(1)), OURS)
                .failingToRead(hoursAgo(2));

        assertThat(prune(keeping(1), false).decisions().getFirst().reasons()).containsExactly(Reason.Exempt.UNREAD);
        assertThat(bench.s3.names()).containsExactly(hoursAgo(2), hoursAgo(1));
        assertThat(bench.reports.warnings("Keeping 1 snapshot"))
                .singleElement()
                .asString()
                .contains("the disk gave an error");
    }

    @Test
    void aCopyThatCannotBeExaminedPushesNoGoodOneOut() {
        bench.s3.holding(List.of(hoursAgo(3), hoursAgo(2), hoursAgo(1)), OURS).failingToRead(hoursAgo(1));

        prune(keeping(1), false);

        assertThat(bench.s3.names()).containsExactly(hoursAgo(2), hoursAgo(1));
    }

    @Test
    void aFileOfAFormatThatWeCannotReadStays() {
        bench.onDisk(
                hoursAgo(3),
                new BoltFile().row("meta", "storageVersion", "4.0.0").row("key", "new", "layout"));
        bench.onDisk(hoursAgo(2), new BoltFile().ofCluster("ours").row("meta", "storageVersion", "4.0.0"));

        assertKeptUnread(hoursAgo(3), bench.checker, "newer");
    }

    @Test
    void copiesThatCouldNotBeComparedDoNotPushOutTheLastOneBeforeThem() {
        bench.s3.holding(List.of(hoursAgo(5), hoursAgo(4)), OURS);
        Stream.of(hoursAgo(5), hoursAgo(4)).forEach(bench.s3::failingToRead);
        byte[] content = Samples.snapshot(1);
        Summary compared = Samples.summary(content, OURS);
        var uncompared = new Summary(OURS, "", "", compared.state(), true, false, compared.fingerprint(), List.of());
        bench.s3.plant(hoursAgo(3), content, uncompared);
        bench.s3.plant(hoursAgo(2), content, uncompared);

        prune(keeping(1), false);
        assertThat(bench.s3.names()).containsExactly(hoursAgo(4), hoursAgo(2));

        bench.s3.plant(hoursAgo(1), content, compared);
        prune(keeping(1), false);
        assertThat(bench.s3.names()).containsExactly(hoursAgo(1));
    }
}
