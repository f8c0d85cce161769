package io.etcdsnapshot.catalog;

import static io.etcdsnapshot.testbed.Workbench.NOW;
import static io.etcdsnapshot.testbed.Workbench.hoursAgo;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JudgementTest {
    private static final SnapshotName NAME = SnapshotName.parse(hoursAgo(0));

    private static Judgement judge(long keys, long revision, long keysBefore, long revisionBefore, boolean accept) {
        var contents = new Contents(revision, 0, keys, keys, List.of(), Set.of(), "", Optional.empty(), "", Set.of());
        Copy earlier = Copy.found(StoreId.LOCAL, SnapshotName.parse(hoursAgo(1)), "file:///earlier", 1, NOW);
        var baseline = new Baseline.Newest(earlier, new Summary.State(revisionBefore, keysBefore), true);
        return Judgement.of(NAME, true, new PageReport.Sound(contents, Optional.empty()), List.of(), baseline, accept);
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
        assertThat(judge(keys, revision, keysBefore, revisionBefore, false).suspicions())
                .hasSize(suspect ? 1 : 0);
        assertThat(judge(keys, revision, keysBefore, revisionBefore, true).suspicions())
                .isEmpty();
    }

    @Test
    void aLowerRevisionAloneIsAWarning() {
        Judgement afterARestore = judge(900, 400, 1000, 500, false);

        assertThat(afterARestore.suspicions()).isEmpty();
        assertThat(afterARestore.warnings()).singleElement().asString().contains("only after a restore");
    }

    @Test
    void acceptingExcusesNothingButTheLossOfKeys() {
        Judgement judgement = Judgement.of(
                NAME, false, new PageReport.Broken("page 7"), List.of(Alarm.CORRUPT), new Baseline.None(), true);

        assertThat(judgement.suspicions())
                .map(Suspicion::kind)
                .containsExactlyInAnyOrder(
                        Suspicion.Kind.DAMAGED_PAGES, Suspicion.Kind.CORRUPT_ALARM, Suspicion.Kind.NO_LEADER);
    }
}
