package io.etcdsnapshot.backup;

import static io.etcdsnapshot.testbed.Workbench.NOW;
import static io.etcdsnapshot.testbed.Workbench.OURS;
import static io.etcdsnapshot.testbed.Workbench.hoursAgo;
import static io.etcdsnapshot.testbed.Workbench.keeping;
import static io.etcdsnapshot.testbed.Workbench.locations;
import static io.etcdsnapshot.testbed.Workbench.under;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.backup.save.Save;
import io.etcdsnapshot.config.EtcdSettings;
import io.etcdsnapshot.records.RecentChanges;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Workbench;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The save operation in this process, against a real etcd. */
class SaveOperationIT {
    private static final String NEW = hoursAgo(0);

    private final Workbench bench = new Workbench();
    private EtcdSettings etcd = bench.etcdAt(EtcdServer.small().url());
    private List<Destination> destinations = under(keeping(1), bench.stores.all());

    private Outcome save(boolean prune, Suffix... suffixes) {
        return bench.save(etcd, destinations).run(new Save.Request("a", List.of(suffixes), prune, false));
    }

    @Test
    void oneStreamFeedsEveryStore() {
        Outcome outcome = save(false);

        Path file = bench.stores.local().directory().resolve(NEW);
        assertThat(locations(outcome.saved()))
                .containsExactly("file:///snapshots/" + NEW, "memory://s3/" + NEW, "memory://vault/" + NEW);
        assertThat(file).hasBinaryContent(bench.s3.content(NEW)).hasBinaryContent(bench.vault.content(NEW));
        assertThat(EtcdServer.keysRestoredFrom(file))
                .isEqualTo(EtcdServer.small().keys());
        assertThat(bench.vault.marks(NEW)).isEqualTo(new Marks(OURS, Map.of("foo", "bar")));
        assertThat(bench.recorded.getFirst().saved())
                .map(RecentChanges.Saved::copy)
                .isEqualTo(outcome.saved());
    }

    @Test
    void aStoreWhoseNewCopyFailedKeepsItsOldOnes() {
        bench.everywhere(hoursAgo(2), hoursAgo(1));
        bench.s3.denying(Blobs.Right.PUT);

        Outcome outcome = save(true, Suffix.ZIP);

        assertThat(List.of(bench.files(), bench.vault.names())).containsOnly(List.of(NEW + ".zip"));
        assertThat(bench.s3.names()).containsExactly(hoursAgo(2), hoursAgo(1));
        assertThat(outcome.partly()).isTrue();
        assertThat(bench.recorded.getFirst().notSaved())
                .map(RecentChanges.NotSaved::store)
                .containsExactly(StoreId.S3);
    }

    @Test
    void unaskedItPrunesOnlyWhereThePolicySaysSo() {
        bench.everywhere(hoursAgo(1));
        destinations = List.of(
                new Destination(bench.stores.local(), () -> keeping(1)),
                new Destination(bench.s3, () -> new Policy("a", keeping(1).retention(), Policy.Scope.CLUSTER, true)));

        save(false);

        assertThat(bench.files()).containsExactly(hoursAgo(1), NEW);
        assertThat(bench.s3.names()).containsExactly(NEW);
    }

    @Test
    void withNoSnapshotNothingIsPrunedAndTheFailureIsRecorded() {
        bench.everywhere(hoursAgo(2), hoursAgo(1));
        etcd = bench.etcdAt("https://127.0.0.1:" + Programs.freePort());

        Outcome outcome = save(true, Suffix.ZIP);

        assertThat(outcome.partly()).isFalse();
        assertThat(List.of(bench.files(), bench.s3.names(), bench.vault.names()))
                .containsOnly(List.of(hoursAgo(2), hoursAgo(1)));
        assertThat(bench.recorded.getFirst().notSaved())
                .containsExactly(new RecentChanges.NotSaved(
                        StoreId.LOCAL,
                        SnapshotName.parse(NEW),
                        NOW,
                        Map.of("foo", "bar"),
                        outcome.failures().getFirst()));
    }
}
