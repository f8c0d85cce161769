package io.etcdsnapshot.journal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.write.DiskReserve.Neighbour;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.local.JournalDirectory;
import io.etcdsnapshot.testbed.Reports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One chain of just over 2 MiB, on a disk of which 100 MiB must stay free. */
class DiskUpkeepTest {
    private static final long MIB = 1 << 20;

    private final Script script =
            new Script().unseen("/ballast", "x".repeat(2 << 20)).begin(0, "").tick(1, 3, "/k");
    private final Reports reports = new Reports();
    private final JournalDisk disk = new JournalDisk(
            new JournalDirectory(script.snapshots.resolve(JournalFolder.NAME), "cp1", Clock.systemUTC(), reports),
            "cp1",
            reports);
    private final StoredTwins twins = new StoredTwins(List.of(script.shareFolder()), reports);
    private long free = 101 * MIB;
    private long minutes;
    private DiskBudget budget;

    private DiskUpkeep upkeep(Neighbour neighbour, Optional<Long> maxSize) {
        var reserve = new DiskReserve(
                script.snapshots, () -> free, 1000 * MIB, new Headroom(Optional.empty()), Distro.KUBEADM, neighbour);
        budget = new DiskBudget(reserve, maxSize, () -> TimeUnit.MINUTES.toNanos(minutes));
        var upkeep = new DiskUpkeep(
                SimulatedNode.basesOn(disk, budget, reports),
                new JournalIntervals(Duration.ofSeconds(10), Duration.ofDays(1), Duration.ofDays(9000)),
                _ -> true);
        upkeep.run(() -> {});
        return upkeep;
    }

    private DiskUpkeep afterAWhile(Neighbour neighbour) {
        DiskUpkeep upkeep = upkeep(neighbour, Optional.empty());
        minutes += 16;
        upkeep.run(() -> {});
        return upkeep;
    }

    private void makeWay(DiskUpkeep upkeep) {
        upkeep.makeWayForASave(twins);
    }

    private List<Chain.Base> bases() {
        return script.chains().stream().flatMap(chain -> chain.bases().stream()).toList();
    }

    @Test
    void theLastChainGoesForASaveAndTheJournalKeepsItsCount() {
        var before = (JournalDisk.Open) disk.recover(() -> {});
        DiskUpkeep upkeep = afterAWhile(Neighbour.SNAPSHOTS);
        assertThat(upkeep.costsASave()).isTrue();

        makeWay(upkeep);
        upkeep.run(() -> {});

        assertThat(script.chains()).singleElement().extracting(Chain::size).isEqualTo(0L);
        assertThat(reports.warnings("because a save needs their room"))
                .singleElement()
                .asString()
                .contains("`etcd-snapshot save` now");
        assertThat(disk.recover(() -> {}))
                .isEqualTo(new JournalDisk.Ended(Optional.of(before.note()), "the node's disk had no room"));
        assertThat(script.run("get", "latest", "/k", "--at-revision=5")
                        .succeeded()
                        .out())
                .contains("at 3");
        script.run("verify").succeeded();
    }

    @Test
    void ifOnlyACompressedSaveFitsThenTheWarningAsksForThat() {
        DiskUpkeep upkeep = afterAWhile(Neighbour.SNAPSHOTS);
        assertThatThrownBy(() -> budget.requireRoom(20 * MIB, 0, () -> {})).isInstanceOf(Failure.class);

        makeWay(upkeep);

        assertThat(reports.warnings("`etcd-snapshot save --snapshot-compress` now"))
                .hasSize(1);
    }

    @Test
    void statusFailsAtOnceAfterThat() {
        makeWay(afterAWhile(Neighbour.SNAPSHOTS));
        script.save(5);

        script.run("status", "--store=local", "--max-age=9000d")
                .failed(1, "the journal in the store local holds nothing");
    }

    @Test
    void itLeavesItsStepsOfTheClock() {
        script.step(4, -80);

        makeWay(afterAWhile(Neighbour.SNAPSHOTS));

        assertThat(bases()).isEmpty();
        assertThat(script.chains().getFirst().steps()).hasSize(1);
    }

    @Test
    void aLaterStepOfTheClockStillTellsOfTheStoresChain() {
        makeWay(afterAWhile(Neighbour.SNAPSHOTS));

        script.tendUntil(() -> {
            script.machine.stepClock(Duration.ofSeconds(1));
            return !Script.files(script.share, "*.step").isEmpty();
        });

        assertThat(script.chains())
                .singleElement()
                .satisfies(chain -> assertThat(chain.steps()).isNotEmpty());
    }

    @Test
    void whatItLeavesGoesOnceAnotherHasBegun() {
        DiskUpkeep upkeep = afterAWhile(Neighbour.SNAPSHOTS);
        makeWay(upkeep);
        free = 500 * MIB;
        script.begin(2000, "the node's disk had no room");

        upkeep.run(() -> {});

        assertThat(script.chains()).extracting(Chain::number).containsExactly(2L);
        assertThat(reports.details()).noneMatch(line -> line.contains("older than"));
        script.run("verify").succeeded();
    }

    /** The names of its last segment and of its base. */
    @ParameterizedTest
    @ValueSource(strings = {"0000000004-", "r2-"})
    void itStaysIfTheStoreLacksAnyOfIt(String file) {
        assertThat(Script.files(script.share, file)).isNotEmpty().allSatisfy(Files::delete);
        DiskUpkeep upkeep = afterAWhile(Neighbour.SNAPSHOTS);
        assertThat(upkeep.costsASave()).isTrue();

        makeWay(upkeep);

        assertThat(bases()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0000000004-", "r2-"})
    void itStaysIfTheStoresCopyIsDamagedWhichIsFoundOutOnce(String name) throws IOException {
        Path file = Script.files(script.share, name).getFirst();
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length / 2] ^= 1;
        Files.write(file, bytes);
        DiskUpkeep upkeep = afterAWhile(Neighbour.SNAPSHOTS);

        makeWay(upkeep);
        makeWay(upkeep);

        assertThat(bases()).hasSize(1);
        assertThat(reports.warnings("is damaged, so it cannot stand in")).hasSize(1);
    }

    @Test
    void itStaysIfTheDiskHasSinceFilledTooFarForAnySave() {
        DiskUpkeep upkeep = afterAWhile(Neighbour.SNAPSHOTS);
        free = 0;

        makeWay(upkeep);

        assertThat(bases()).hasSize(1);
    }

    /** The save fits anyway, would not fit even so, or goes to another disk. */
    @ParameterizedTest
    @CsvSource({"103,SNAPSHOTS", "99,SNAPSHOTS", "101,ETCD"})
    void itStaysIfThatMakesNoDifference(long mebibytes, Neighbour neighbour) {
        free = mebibytes * MIB;

        makeWay(afterAWhile(neighbour));

        assertThat(bases()).hasSize(1);
    }

    @Test
    void itStaysWhileTheShortageMayPassAndOnceItHas() {
        DiskUpkeep upkeep = upkeep(Neighbour.SNAPSHOTS, Optional.empty());
        minutes = 14;
        makeWay(upkeep);
        assertThat(bases()).hasSize(1);

        minutes = 16;
        upkeep.run(() -> {});
        free = 500 * MIB;
        makeWay(upkeep);
        assertThat(bases()).hasSize(1);
    }

    @Test
    void aJournalThatCannotGetWithinItsSizeSaysSoOnce() {
        free = 500 * MIB;

        upkeep(Neighbour.SNAPSHOTS, Optional.of(MIB)).run(() -> {});

        assertThat(reports.warnings("has no chain left that may go")).hasSize(1);
        assertThat(bases()).hasSize(1);
    }
}
