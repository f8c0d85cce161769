package io.etcdsnapshot.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each value is the second at which it was really written. The script's times are what the clock showed. */
class ClockStepsTest {
    private static final String SET_BACK = "this node's clock was set back";

    private final Script script = new Script()
            .begin(0, "")
            .tick(1, 2, "/k")
            .mark(99)
            .put(99, "/k", "at 99")
            .mark(100);

    private Result at(double second) {
        return script.run("get", "latest", "/k", "--at", Script.at(second)).succeeded();
    }

    private static int written(Result result) {
        return Integer.parseInt(result.out().strip().replaceAll("(?s).*at ", ""));
    }

    @Test
    void aClockThatWentBackAndWasCorrectedGivesNoTimeInBetween() {
        script.step(100, 10)
                .begin(11, SET_BACK)
                .mark(19)
                .put(20, "/k", "at 110")
                .mark(30);
        script.step(30, 120).mark(121).put(122, "/k", "at 122").mark(123).seal();

        assertThat(written(at(25).succeededCleanly())).isEqualTo(2);
        assertThat(written(at(99.5).succeededCleanly())).isEqualTo(99);
        assertThat(written(at(115).said("That is 15s earlier"))).isEqualTo(99);
        assertThat(written(at(121).succeededCleanly())).isEqualTo(110);
        assertThat(written(at(122).succeededCleanly())).isEqualTo(122);
        assertThat(script.spans("nas")).containsExactly("exact 1-4", "gap 4-4 " + SET_BACK, "late 4-5", "exact 5-6");
    }

    @Test
    void aSmallStepThatIsCorrectedLeavesNoDoubt() {
        script.step(100, 100.5)
                .mark(101)
                .step(101, 100.5)
                .put(102, "/k", "at 102")
                .mark(103)
                .seal();

        assertThat(written(at(99.5).succeededCleanly())).isEqualTo(99);
        assertThat(written(at(102).succeededCleanly())).isEqualTo(102);
    }

    @Test
    void aBaseFromAClockThatWasAheadDoesNotMakeItsHistoryTheNewer() {
        script.step(100, 3700).rotate(3701).put(3702, "/k", "at 102").step(3703, 103);
        script.wiped()
                .unseen("/k", "")
                .unseen("/k", "")
                .unseen("/k", "")
                .begin(104, SET_BACK)
                .put(105, "/k", "at 105")
                .seal();

        assertThat(written(script.run("get", "latest", "/k", "--at-revision=5")))
                .isEqualTo(105);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aStepStillCountsOnceItsChainHasBeenDroppedForRoom(boolean corrected) {
        script.step(100, 70).begin(70, SET_BACK).mark(71);
        if (corrected) {
            script.step(71, 101);
        }
        script.mark(102).put(103, "/k", "at 103").mark(104).seal();

        script.chains().getFirst().drop();

        Result result = script.run("get", "latest", "/k", "--store=local", "--at", Script.at(103))
                .succeeded();
        assertThat(result.err().contains("cannot tell")).isEqualTo(!corrected);
        script.run("verify", "--store=local").succeeded();
    }

    @Test
    void norDoesASnapshotFromThatTime() {
        script.step(100, 10)
                .begin(11, SET_BACK)
                .mark(109)
                .put(110, "/k", "at 200")
                .mark(111);
        String snapshot = script.save(111);
        script.step(111, 201).mark(202).seal();

        assertThat(written(at(112).said(snapshot, "may be from after that time")))
                .isEqualTo(99);
    }

    @Test
    void aStepThatOneStoreHasMissedCountsThereToo() {
        script.step(100, 190).mark(191).seal();
        Script.files(script.share, "*.step")
                .forEach(step -> Programs.run("rm", step).succeeded());

        at(99).said("cannot tell");
        script.run("get", "latest", "/k", "--store=nas", "--at", Script.at(99)).said("cannot tell");
    }

    @Test
    void nowIsTheNewestEvenOnAMachineWhoseClockIsBehind() {
        script.seal().machine.setClock(Script.at(50));

        assertThat(written(script.run("get", "latest", "/k", "--at=now"))).isEqualTo(99);
    }

    @Test
    void norDoesOneThatWentAhead() {
        script.step(100, 190).mark(199).put(200, "/k", "at 110").mark(210);
        script.step(210, 120)
                .begin(121, SET_BACK)
                .put(122, "/k", "at 122")
                .mark(123)
                .seal();

        assertThat(written(at(99.5).succeededCleanly())).isEqualTo(99);
        assertThat(written(at(115).said("earlier than"))).isEqualTo(99);
        assertThat(written(at(122).succeededCleanly())).isEqualTo(122);
    }

    /** Format 1 noted no steps, and none is noted across a restart of the node. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void afterAStepBackThatStandsEitherReadingMayBeRight(boolean noted) {
        if (noted) {
            script.step(100, 10);
        }
        script.begin(10, SET_BACK).mark(19).put(20, "/k", "at 110").mark(30).seal();

        at(25).said(
                        "cannot tell the time of this moment",
                        "changes from up to 1m30s after it",
                        "`--at " + Script.at(-65) + "`");
        at(5).said("may lack the changes of the last 1m30s");
        script.machine.setClock(Script.at(31));
        assertThat(written(script.run("get", "latest", "/k", "--at=now").neverSaid("cannot tell")))
                .isEqualTo(110);
    }

    @Test
    void aStepAheadThatStandsPutsAllBeforeItInDoubt() {
        script.step(100, 100.5).put(101, "/k", "at 101").mark(102).seal();

        at(2).said("changes from up to 500ms after it");
        assertThat(written(at(101).succeededCleanly())).isEqualTo(101);
    }

    /** Up to three steps of any size, with a write each second. The clock is right at the start, or at the end, or both. */
    @Property(tries = 25, seed = "28")
    void noMomentHoldsALaterChangeInSilence(
            @ForAll @Size(min = 1, max = 3) List<@IntRange(min = -12, max = 12) Integer> errors,
            @ForAll @IntRange(max = 2) int right) {
        var offsets = new ArrayList<>(errors);
        if (right != 1) {
            offsets.addFirst(0);
        }
        if (right != 0) {
            offsets.add(0);
        }
        Script stepped = new Script().unseen("/k", "at 0").begin(20 + offsets.getFirst(), "");
        int second = 20;
        for (int era = 0; era < offsets.size(); era++) {
            int offset = offsets.get(era);
            if (era > 0 && offset != offsets.get(era - 1)) {
                stepped.step(second + offsets.get(era - 1), second + offset);
                if (offset - offsets.get(era - 1) < -5) {
                    stepped.begin(second + offset, SET_BACK);
                }
            }
            for (int end = second + 3; second < end; ) {
                second++;
                stepped.put(second + offset, "/k", "at " + second)
                        .mark(second + offset)
                        .seal();
            }
        }

        for (int asked = 8; asked <= second + 12; asked += 2) {
            Result result = stepped.run("get", "latest", "/k", "--store=local", "--at", Script.at(asked));
            if (result.exit() == 0 && !result.err().contains("cannot tell")) {
                assertThat(written(result)).as("%s at %d", offsets, asked).isLessThanOrEqualTo(asked);
            }
        }
    }
}
