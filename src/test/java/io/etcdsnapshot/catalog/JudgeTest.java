package io.etcdsnapshot.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Fingerprint;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.testbed.Workbench;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JudgeTest {
    private static final SnapshotName NAME = SnapshotName.parse(Workbench.hoursAgo(0));

    private static Summary of(long keys, long revision, Suspicion... suspicions) {
        return new Summary(
                Workbench.OURS,
                "",
                "",
                Optional.of(new Summary.State(revision, keys)),
                true,
                false,
                Fingerprint.UNKNOWN,
                List.of(suspicions));
    }

    private static Baseline after(long keys, long revision, long journaledTo) {
        Copy earlier = Copy.found(
                StoreId.LOCAL, SnapshotName.parse(Workbench.hoursAgo(1)), "file:///earlier", 1, Workbench.NOW);
        return new Baseline.Newest(earlier, new Summary.State(revision, keys), true, () -> journaledTo);
    }

    private static Judge.Judged weigh(Summary now, Baseline baseline, boolean accept) {
        return Judge.weigh(NAME, now, baseline, accept, new ArrayList<>());
    }

    @ParameterizedTest
    @CsvSource({
        "9, 600, 100, 500, true",
        "10, 600, 100, 500, false",
        "0, 600, 99, 500, false",
        "0, 500, 99, 500, false",
        "9, 499, 99, 500, true",
        "10, 499, 99, 500, false",
        "0, 1, 1, 2, true",
        "0, 1, 0, 2, false"
    })
    void underATenthIsSuspectIfThereWereManyKeysOrTheRevisionFell(
            long keys, long revision, long keysBefore, long revisionBefore, boolean suspect) {
        Baseline baseline = after(keysBefore, revisionBefore, 0);

        assertThat(weigh(of(keys, revision), baseline, false).summary().suspicions())
                .hasSize(suspect ? 1 : 0);
        assertThat(weigh(of(keys, revision), baseline, true).summary().suspicions())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"1,2,true", "1,1,false", "2,21,true", "2,20,false", "100,5000,false"})
    void aJournalThatBeganOnAnEmptyEtcdTellsOfAWipeByItsRevisions(long revision, long journaledTo, boolean suspect) {
        assertThat(after(0, 1, journaledTo)
                        .lossOfKeys(new Summary.State(revision, revision - 1))
                        .isPresent())
                .isEqualTo(suspect);
    }

    @Test
    void aLowerRevisionAloneIsAWarning() {
        Judge.Judged afterARestore = weigh(of(900, 400), after(1000, 500, 0), false);

        assertThat(afterARestore.summary().suspicions()).isEmpty();
        assertThat(afterARestore.warnings()).singleElement().asString().contains("only after a restore");
    }

    @Test
    void acceptingExcusesNothingButTheLossOfKeys() {
        assertThat(weigh(of(0, 1, Suspicion.NO_LEADER, Suspicion.CORRUPT_ALARM), after(1000, 500, 0), true)
                        .summary()
                        .suspicions())
                .containsExactly(Suspicion.NO_LEADER, Suspicion.CORRUPT_ALARM);
    }

    @Test
    void whatCouldNotBeComparedIsNotCalledCompared() {
        assertThat(Stream.of(new Baseline.Unread(), new Baseline.Unknown(Failure.of("down")), new Baseline.None())
                        .map(baseline ->
                                weigh(of(0, 1), baseline, false).summary().compared()))
                .containsExactly(false, false, true);
    }
}
