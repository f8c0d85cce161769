package io.etcdsnapshot.backup;

import static io.etcdsnapshot.testbed.Workbench.locations;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.backup.prune.Delete;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.testbed.Workbench;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeleteTest {
    private final Workbench bench = new Workbench();
    private final Delete delete = bench.delete();

    @BeforeEach
    void twoSnapshotsInEachStore() {
        bench.everywhere("x", "y");
    }

    @Test
    void aNameMeansEachCopyAndALocationOne() {
        Outcome outcome = delete.run(List.of("x", "memory://vault/y", "absent"), false);

        assertThat(List.of(bench.files(), bench.s3.names())).containsOnly(List.of("y"));
        assertThat(bench.vault.names()).isEmpty();
        assertThat(outcome.notFound()).containsExactly(SnapshotName.parse("absent"));
        assertThat(outcome.failures()).isEmpty();
    }

    @Test
    void aNameIsNotCalledAbsentWhileAStoreCannotBeAsked() {
        bench.s3.denying(Blobs.Right.LIST);

        Outcome outcome = delete.run(List.of("x", "absent"), false);

        assertThat(locations(outcome.deleted())).containsExactly("file:///snapshots/x", "memory://vault/x");
        assertThat(outcome.notFound()).isEmpty();
        assertThat(outcome.failures()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"../x", "memory://other/x", "memory://s3/below/x", "file:///elsewhere/x"})
    void oneBadArgumentDeletesNothing(String bad) {
        assertThatThrownBy(() -> delete.run(List.of("x", bad), false))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.USAGE));

        assertThat(List.of(bench.files(), bench.s3.names(), bench.vault.names()))
                .containsOnly(List.of("x", "y"));
    }
}
