package io.etcdsnapshot.backup;

import static io.etcdsnapshot.testbed.Workbench.OURS;
import static io.etcdsnapshot.testbed.Workbench.hoursAgo;
import static io.etcdsnapshot.testbed.Workbench.keeping;
import static io.etcdsnapshot.testbed.Workbench.locations;
import static io.etcdsnapshot.testbed.Workbench.under;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.backup.upload.Upload;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.Workbench;
import java.util.List;
import org.junit.jupiter.api.Test;

class UploadTest {
    private final Workbench bench = new Workbench();

    private Upload upload() {
        return bench.upload(under(keeping(2), bench.stores.remote()));
    }

    @Test
    void eachStoreGetsWhatItLacksAndRetentionWouldKeep() {
        bench.onDisk(hoursAgo(3), hoursAgo(2) + ".zip", hoursAgo(1), "other-n1-1700000000");
        bench.onDisk("notes", new byte[3]);
        bench.vault.holding(List.of(hoursAgo(1)));

        Outcome outcome = upload().run(List.of(), false);

        assertThat(List.of(bench.s3.names(), bench.vault.names()))
                .containsOnly(List.of(hoursAgo(2) + ".zip", hoursAgo(1), "other-n1-1700000000"));
        assertThat(locations(outcome.saved()))
                .startsWith("memory://s3/" + hoursAgo(1))
                .doesNotContain("memory://vault/" + hoursAgo(1));
        assertThat(bench.s3.content(hoursAgo(1))).isEqualTo(Samples.snapshot(1));
        assertThat(bench.s3.marks(hoursAgo(1)).origin().cluster().uid()).contains("ours");
        assertThat(upload().run(List.of(), false).saved()).isEmpty();
    }

    @Test
    void aNamedSnapshotGoesWhateverItsAgeButNeverIfItIsDamaged() {
        bench.onDisk(hoursAgo(3), hoursAgo(2), hoursAgo(1));
        bench.onDisk("rotten", Samples.flipped(Samples.snapshot(1), 9));

        Outcome outcome = upload().run(List.of(hoursAgo(3), "rotten"), false);

        assertThat(List.of(bench.s3.names(), bench.vault.names())).containsOnly(List.of(hoursAgo(3)));
        assertThat(outcome.failures())
                .isNotEmpty()
                .allMatch(failure -> failure.problem().startsWith("rotten was not uploaded"));
    }

    @Test
    void retentionAppliesToTheFilesOfANodesOldNameToo() {
        List<String> old = Samples.names("a-renamed", 1000);
        bench.onDisk(old.toArray(String[]::new));

        upload().run(List.of(), false);

        assertThat(bench.s3.names()).isEqualTo(old.subList(998, 1000));
    }

    @Test
    void anotherFileOfTheSameNameIsLeftAlone() {
        bench.onDisk(hoursAgo(1));
        bench.s3.plant(hoursAgo(1), new byte[5]);

        upload().run(List.of(hoursAgo(1)), false);

        assertThat(bench.s3.content(hoursAgo(1))).hasSize(5);
        assertThat(bench.reports.of(BackupEvent.NameTaken.class))
                .map(event -> event.other().store())
                .containsExactly(StoreId.S3);
    }

    @Test
    void aStoreIsGivenUpAtItsFirstFailureAndTheOthersGoOn() {
        bench.onDisk(hoursAgo(2), hoursAgo(1));
        bench.s3.denying(Blobs.Right.PUT);

        assertThat(upload().run(List.of(), false).partly()).isTrue();

        assertThat(bench.vault.names()).containsExactly(hoursAgo(2), hoursAgo(1));
        assertThat(bench.recorded.getFirst().notSaved())
                .map(failure -> failure.store() + " " + failure.name())
                .containsExactly("s3 " + hoursAgo(1));
    }

    @Test
    void ourNewerSnapshotsDoNotMakeAnOldClustersSurplus() {
        byte[] old = new BoltFile().ofCluster("old").snapshot();
        bench.onDisk(hoursAgo(3), old, Samples.summary(old, OURS.withCluster(Samples.cluster("old"))));
        bench.onDisk(hoursAgo(2), hoursAgo(1));

        upload().run(List.of(), false);

        assertThat(bench.s3.names()).containsExactly(hoursAgo(3), hoursAgo(2), hoursAgo(1));
    }
}
