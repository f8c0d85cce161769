package io.etcdsnapshot.journal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.StoresConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the commands make of a journal. Its revision 2 is at second 1, and each later one as the script says. */
class RecoverableTest {
    private final Script script = new Script()
            .begin(0, "")
            .put(1, "/k", "a")
            .mark(2)
            .put(2.5, "/k", "b")
            .put(2.5, "/k", "c")
            .mark(3)
            .seal()
            .mark(10)
            .put(11, "/k", "d")
            .mark(12)
            .seal();

    private Result get(Object... flags) {
        return script.run("get", "latest", "/k", List.of(flags));
    }

    private static void spoil(Path file) {
        Programs.write(file, Samples.flipped(Programs.unchecked(() -> Files.readAllBytes(file)), 100));
    }

    @ParameterizedTest
    @CsvSource({"1,2,a", "2.499,2,a", "2.5,4,c", "9,4,c", "10.999,4,c", "11,5,d", "12,5,d"})
    void aTimeGivesAllThatHadArrivedByThenAndNothingLater(double second, long revision, String value) {
        Result result = get("--at", Script.at(second))
                .succeededCleanly()
                .said("Using revision " + revision + " as of " + Script.at(second)
                        + ", from the journal in the store local");

        assertThat(result.out().strip()).endsWith(value);
    }

    @Test
    void aRevisionIsExactOrRefused() {
        assertThat(get("--at-revision=3")
                        .succeededCleanly()
                        .said("revision 3 as of " + Script.at(2.5))
                        .out()
                        .strip())
                .endsWith("b");
        get("--at-revision=1").failed(1, "has no key /k");
        get("--at-revision=6").failed(1, "revision 6 is in no journal", "status");
        get("--at", Script.at(-1)).failed(1, "the journal does not reach back so far");
    }

    @Test
    void whatCannotMeanOneMomentIsAUsageError() {
        get("--at-revision=3", "--at=now").failed(2, "cannot be used together");
        Stream.of("", "0", "-1", "0x3", "three")
                .forEach(text -> get("--at-revision=" + text).failed(2, "a whole number from 1 up"));
        script.run("get", script.save(5), "/k", "--at-revision=3").failed(2, "--at-revision applies only to latest");
    }

    @Test
    void aTimeInAGapGivesTheNearestStateBeforeItAndSaysHowMuchEarlier() {
        String snapshot = script.unseen("/k", "e").save(300);
        script.unseen("/k", "f").begin(600, "etcd compacted").mark(700).seal();

        get("--at", Script.at(132)).succeeded().said("revision 5 as of " + Script.at(12), "That is 2m earlier");
        get("--at", Script.at(599)).succeeded().said("revision 6", "the snapshot " + snapshot, "That is 4m59s earlier");
        get("--at", Script.at(600)).succeededCleanly().said("revision 7");
        assertThat(script.spans("local")).containsExactly("exact 1-5", "gap 5-7 etcd compacted", "exact 7-7");
    }

    @Test
    void revisionsThatArrivedLateCanBeHadByNumberButAreNotPlacedInTime() {
        script.put(100, "/k", "e")
                .put(100, "/k", "f")
                .mark(99.9)
                .seal()
                .mark(101)
                .seal()
                .mark(110)
                .seal();

        get("--at", Script.at(72)).succeeded().said("revision 5", "That is 1m earlier");
        get("--at", Script.at(101)).succeededCleanly().said("revision 7");
        get("--at-revision=6").succeededCleanly().said("revision 6");
        assertThat(script.spans("local")).containsExactly("exact 1-5", "late 5-7", "exact 7-7");
    }

    @Test
    void aSnapshotFromWithinALateStretchIsNearerThanTheJournal() {
        String snapshot = script.put(100, "/k", "e").save(50);
        script.mark(101).seal();

        get("--at", Script.at(60)).succeeded().said("the snapshot " + snapshot);
    }

    @Test
    void aDamagedSegmentIsTakenFromAnotherStoreAndHarmsNothingBeforeIt() {
        spoil(Script.files(script.snapshots, "0000000003-").getFirst());

        get("--at-revision=5").succeeded().said("segment 3", "is damaged", "in the store nas");
        get("--at-revision=4", "--store=local").succeededCleanly();
        get("--at-revision=5", "--store=local").exited(1);
        assertThat(script.run("verify").failed(1, "1 of 2 chains").out())
                .contains("BAD file://" + script.snapshots, "ok  file://" + script.share);
    }

    @Test
    void aDamagedBaseIsMadeUpForByTheOneBefore() {
        script.rotate(13).mark(19).put(20, "/k", "e").mark(21).seal();
        spoil(Script.files(script.snapshots, "r5-").getFirst());

        get("--at-revision=6", "--store=local").succeeded().said("its base is unusable", "Using revision 6");
        assertThat(script.run("verify", "--store=local").exited(1).out()).contains("its base r5-");
    }

    @Test
    void aMissingSegmentEndsTheSpanAndFailsVerify() throws IOException {
        Files.delete(Script.files(script.snapshots, "0000000002-").getFirst());

        assertThat(script.spans("local")).containsExactly("exact 1-1");
        get("--at-revision=5", "--store=local").failed(1, "is in no journal");
        assertThat(script.run("verify", "--store=local").exited(1).out()).contains("segment 2 is missing");
    }

    @Test
    void aBaseOfAnotherHistoryIsNeverCarriedForward() throws IOException {
        script.rotate(13).mark(19).put(20, "/k", "e").seal();
        Files.delete(Script.files(script.snapshots, "r1-").getFirst());
        Files.delete(Script.files(script.snapshots, ".r5-").getFirst());
        Programs.write(
                Script.files(script.snapshots, "r5-").getFirst(),
                new BoltFile().withKeys(4).snapshot());

        get("--at-revision=6", "--store=local").exited(1).said("of different histories");
    }

    @Test
    void ofTwoHistoriesWithOneRevisionTheNewerIsTakenWithAWarning() {
        script.wiped()
                .unseen("/k", "restored")
                .begin(500, "the cluster was restored or replaced")
                .put(501, "/k", "new")
                .mark(502)
                .seal();

        assertThat(get("--at-revision=3")
                        .succeeded()
                        .said("may be of another history")
                        .out())
                .contains("new");
        assertThat(get("--at", Script.at(2.5)).succeededCleanly().out().strip()).endsWith("c");
    }

    @Test
    void afterAWipeNowIsTheLastGoodMoment() {
        IntStream.range(0, 30).forEach(_ -> script.put(12, "/k", "more"));
        script.wiped().begin(500, "the cluster was restored or replaced").rotate(600);

        assertThat(get("--at=now")
                        .succeeded()
                        .said("etcd has started afresh", "Using revision 35 as of " + Script.at(12))
                        .out())
                .contains("more");
    }

    @Test
    void aMomentAfterMostKeysWereDeletedIsShownButNotRestoredByItsTime() {
        IntStream.range(0, 100).forEach(i -> script.put(12, "/many/" + i, "v"));
        script.rotate(13);
        IntStream.range(0, 100).forEach(i -> script.delete(14, "/many/" + i));
        script.mark(15).seal();
        List<Object> restore = List.of("restore", "latest", "--dry-run", "--data-dir", Programs.newDirectory());

        get("--at=now").succeeded().said("is suspect, because it has 1 key");
        script.run(restore, "--at=now").exited(1).said("that moment is suspect", "--at-revision 205");
        script.run(restore, "--at-revision=205").succeeded();
        script.run(restore, "--at", Script.at(13.5)).succeededCleanly();
    }

    @Test
    void aChainWithoutItsNoteIsRecoveredAndOneWithoutItsBaseIsNotOk() throws IOException {
        Files.delete(Script.files(script.snapshots, "2026*.json").getFirst());
        Files.delete(Script.files(script.share, "r1-").getFirst());

        get("--at-revision=5").succeededCleanly();
        assertThat(script.run("verify").failed(1, "2 of 2 chains").out())
                .contains("its note is missing", "no good base leads to its end");
    }

    @Test
    void anotherClustersJournalIsNotTakenUnasked() {
        script.ofCluster("first")
                .begin(100, "replaced")
                .put(101, "/k", "of the first")
                .mark(102);
        script.ofCluster("second")
                .begin(200, "replaced")
                .put(201, "/k", "of the second")
                .mark(202)
                .seal();

        assertThat(get("--at=now").succeeded().said("--cluster first chooses").out())
                .contains("of the second");
        script.run("restore", "latest", "--at=now", "--data-dir", Programs.newDirectory())
                .failed(2, "several clusters");
        assertThat(get("--at=now", "--cluster=fir").succeeded().out()).contains("of the first");
    }

    @Test
    void aMomentIsAnOrdinarySnapshotInAFileOrOnStdout() {
        Path directory = Programs.newDirectory();
        JsonNode written = script.run("download", "latest", "--at-revision=4", "--to", directory, "-o=json")
                .succeeded()
                .json();
        Path file = directory.resolve("revision-4-" + Script.at(2).getEpochSecond());

        assertThat(written.path("path").asText()).isEqualTo(file.toString());
        assertThat(script.run("verify", file, "-o=json")
                        .succeededCleanly()
                        .json()
                        .at("/copies/0/checksum"))
                .isEqualTo(written.path("checksum"));
        assertThat(script.run("download", "latest", "--at-revision=4", "--to=-")
                        .succeeded()
                        .out())
                .isEqualTo(Programs.read(file));
    }

    @Test
    void statusFailsForAJournalThatHasStoppedUnlessItIsToldNotTo() {
        script.save(12);
        Path metrics = script.machine.root.resolve("status.prom");
        List<Object> status = List.of("status", "--store=local", "--max-age=50000d");

        script.run(status)
                .failed(1, "the journal in the store local is", "behind, against a limit of 15m", "set max-lag to 0");
        script.run(status, "--max-lag=1h").failed(1, "behind, against a limit of 1h");
        assertThat(script.run(status, "--max-lag=0", "--metrics-file", metrics)
                        .succeeded()
                        .out())
                .containsPattern("Gaps +Oldest\nlocal .* " + Script.START);
        assertThat(metrics)
                .content()
                .contains(
                        "etcd_snapshot_journal_gaps{store=\"local\"} 0",
                        "etcd_snapshot_journal_oldest_timestamp_seconds{store=\"local\"} "
                                + Script.START.getEpochSecond());
        new Script().run("status", "--max-lag=1h").exited(1).said("there is no journal");
    }

    @Test
    void aStoreThatHasGotNothingIsBehindOnceTheJournalHasRunForThatLong() {
        Programs.run("rm", "--recursive", script.share.resolve(".journal")).succeeded();

        script.machine.setClock(Script.at(14 * 60));
        script.run("status", "--store=nas").neverSaid("the journal in");
        script.machine.setClock(Script.at(16 * 60));
        script.run("status", "--store=nas").said("the journal in the store nas holds nothing of this cluster");
    }

    @Test
    void aNodeNeedNotKeepAJournalBecauseAnotherDoesButOneThatNeverGotABaseIsBehind() throws IOException {
        Path own = script.snapshots.resolve(".journal");
        Programs.run("rm", "--recursive", own).succeeded();
        script.machine.setClock(Script.at(3600));

        new StoresConfig()
                .with("nas", "dir: " + script.share)
                .with("own", "dir: " + Programs.newDirectory())
                .on(script.machine);
        script.run("status")
                .said("the journal in the store nas is")
                .neverSaid("the journal in the store local", "the journal in the store own");
        Files.setLastModifiedTime(Files.createDirectory(own), FileTime.from(Script.START));
        script.run("status").said("the journal in the store local holds nothing");
    }

    @Test
    void aRestoreOfTheLatestSnapshotSaysThatTheJournalGoesFurtherOrThatItCouldNotLook() throws IOException {
        Script cluster = new Script().ofCluster("one").begin(0, "").mark(12).seal();
        cluster.save(5);
        List<Object> restore = List.of("restore", "latest", "--dry-run", "--data-dir", Programs.newDirectory());
        assertThat(cluster.run(restore).succeeded().out()).contains("The journal goes on to " + Script.at(12));

        for (Path store : List.of(cluster.snapshots, cluster.share)) {
            Programs.run("rm", "--recursive", store.resolve(".journal/bases")).succeeded();
            Files.createSymbolicLink(store.resolve(".journal/bases"), Path.of("bases"));
        }
        assertThat(cluster.run(restore).succeeded().out())
                .contains("The journal in local and nas could not be looked at");
    }

    @Test
    void aStoreWhoseJournalCannotBeListedIsNotTakenToHaveNone() {
        Programs.run("mv", script.share, script.share + "-unmounted").succeeded();

        get("--at", Script.at(3)).exited(3).said("store nas");
    }
}
