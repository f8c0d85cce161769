package io.etcdsnapshot.backup;

import static io.etcdsnapshot.testbed.Workbench.NOW;
import static io.etcdsnapshot.testbed.Workbench.OURS;
import static io.etcdsnapshot.testbed.Workbench.hoursAgo;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.config.EtcdSettings;
import io.etcdsnapshot.config.NodeDatastore;
import io.etcdsnapshot.config.RecordKeeping;
import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.doctor.ClusterChecks;
import io.etcdsnapshot.doctor.Doctor;
import io.etcdsnapshot.doctor.EtcdChecks;
import io.etcdsnapshot.doctor.Finding;
import io.etcdsnapshot.doctor.JournalChecks;
import io.etcdsnapshot.doctor.StoreChecks;
import io.etcdsnapshot.journal.write.DiskReserve;
import io.etcdsnapshot.kube.Cluster;
import io.etcdsnapshot.kube.KubeApi;
import io.etcdsnapshot.kube.Kubeconfig;
import io.etcdsnapshot.kube.ServerNames;
import io.etcdsnapshot.records.RecentChanges;
import io.etcdsnapshot.records.Reconciler;
import io.etcdsnapshot.records.RecordApi;
import io.etcdsnapshot.records.RecordedStore;
import io.etcdsnapshot.records.Step;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.store.local.JournalDirectory;
import io.etcdsnapshot.store.s3.Bucket;
import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestClock;
import io.etcdsnapshot.testbed.Workbench;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** reconcile and doctor in this process, against a real API server. */
class ReconcileOperationIT {
    private static final Bucket BUCKET = new Bucket("s3.test", "", false, "b", "", "", "", false);

    private final Workbench bench = new Workbench();
    private final ApiServer server = ApiServer.fresh().withNode("n1", EtcdServer.MEMBER);

    @AutoClose
    private final KubeApi api = new KubeApi(Kubeconfig.of(server.kubeconfig()), bench.clock, KubeApi.BRIEFLY);

    private final Cluster cluster = new Cluster(api, new ServerNames("k3s"));
    private final RecordApi records = new RecordApi(cluster, "n1", bench.clock, bench.reports);
    private final List<RecordedStore> recorded = List.of(
            new RecordedStore.OnDisk(bench.stores.local(), "n1"),
            new RecordedStore.InBucket(bench.s3, "n1", Distro.ETCD, () -> BUCKET, () -> BUCKET));
    private final Reconcile reconcile = new Reconcile(
            new Reconciler(
                    records,
                    "n1",
                    recorded,
                    copy -> Ownership.of(OURS, bench.run().catalog.get(copy).origin()) == Ownership.FOREIGN,
                    List::of,
                    bench.clock,
                    bench.reports),
            () -> RecordKeeping.ON,
            () -> bench.facts,
            bench.stores,
            bench.lock,
            bench.reports);

    private Map<String, Finding> doctorsTrouble(String etcdUrl) {
        EtcdSettings etcd = bench.etcdAt(etcdUrl);
        var doctor = new Doctor(
                Optional.empty(),
                new EtcdChecks(
                        new NodeDatastore(
                                etcd,
                                bench.client(etcd),
                                bench.checker::scratch,
                                () -> false,
                                () -> {},
                                bench.clock,
                                bench.reports),
                        new TestClock(Instant.now()),
                        bench.reports),
                bench.node.distribution(),
                new StoreChecks(bench.stores, bench.headroom, Optional::empty),
                new JournalChecks(
                        new JournalDirectory(Path.of("/nonexistent"), "n1", bench.clock, bench.reports),
                        new DiskReserve(
                                Path.of("/nonexistent"),
                                () -> 0,
                                0,
                                bench.headroom,
                                Distro.K3S,
                                DiskReserve.Neighbour.SNAPSHOTS),
                        bench.stores,
                        List::of),
                new ClusterChecks(RecordKeeping.ON, "n1", cluster, records, reconcile, bench.clock));
        return doctor.examine().stream()
                .filter(finding -> finding.status() == Finding.Status.FAIL || finding.status() == Finding.Status.WARN)
                .collect(toMap(Finding::check, finding -> finding));
    }

    @Test
    void onlyTheStoresThatAServerKnowsGetRecords() {
        bench.everywhere(hoursAgo(1));

        assertThat(reconcile.run(true).steps()).hasExactlyElementsOfTypes(Step.Create.class, Step.Create.class);
        assertThat(server.records()).isEmpty();
        reconcile.run(false);

        assertThat(server.records("/spec/location"))
                .containsExactly("file:///snapshots/" + hoursAgo(1), "memory://s3/" + hoursAgo(1));
        assertThat(reconcile.run(false).steps()).isEmpty();
    }

    @Test
    void anotherClustersCopyGetsNoRecord() {
        bench.s3
                .holding(List.of(hoursAgo(2)), OURS)
                .holding(List.of(hoursAgo(1)), OURS.withCluster(Samples.cluster("theirs")));

        reconcile.run(false);

        assertThat(server.records("/spec/location")).containsExactly("memory://s3/" + hoursAgo(2));
    }

    @Test
    void aFailuresRecordLastsExactlyADay() {
        var failure = new RecentChanges.NotSaved(
                StoreId.LOCAL, SnapshotName.parse(hoursAgo(0)), NOW, Map.of(), Failure.of("no"));
        reconcile.after(
                new RecentChanges(List.of(), List.of(failure), List.of(), Map.of(), Set.of(), Optional.empty()),
                List.of());

        bench.clock.advance(Duration.ofDays(1));
        reconcile.run(false);
        assertThat(server.records("/status/error/message")).containsExactly("no");

        bench.clock.advance(Duration.ofSeconds(1));
        reconcile.run(false);
        assertThat(server.records()).isEmpty();
    }

    @Test
    void aStoreThatCannotBeListedKeepsItsRecordsAndCostsOneWarning() {
        bench.s3.holding(List.of(hoursAgo(1)), OURS);
        reconcile.run(false);
        bench.s3.denying(Blobs.Right.LIST);

        reconcile.after(RecentChanges.NONE, List.of());

        assertThat(server.records("/spec/location")).containsExactly("memory://s3/" + hoursAgo(1));
        assertThat(bench.reports.of(BackupEvent.RecordsOutOfDate.class))
                .map(event -> event.cause().sentence())
                .containsExactly("s3 denies LIST");
    }

    @Test
    void doctorChecksEachRightInEachStore() {
        bench.onDisk(hoursAgo(1));
        bench.vault.denying(Blobs.Right.DELETE);

        assertThat(doctorsTrouble(EtcdServer.small().url())).containsOnlyKeys("vault-delete", "configmap");
    }

    @Test
    void doctorNamesACorruptAlarm() {
        try (var etcd = EtcdServer.start(EtcdServer.MEMBER)) {
            etcd.raiseAlarm(Alarm.CORRUPT);

            assertThat(doctorsTrouble(etcd.url()).get("etcd-alarms").detail())
                    .contains("the alarm CORRUPT", "replace the corrupt member");
        }
    }
}
