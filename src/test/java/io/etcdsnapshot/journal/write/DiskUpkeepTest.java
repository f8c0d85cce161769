package io.etcdsnapshot.journal.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.etcd.ClusterStanding;
import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.write.DiskReserve.Neighbour;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.local.JournalDirectory;
import io.etcdsnapshot.testbed.Reports;
import io.etcdsnapshot.testbed.StoresConfig;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One chain of just over 2 MiB, with 200 keys and up to revision 204, on a disk of which 100 MiB must stay free. */
class DiskUpkeepTest {
    private static final long MIB = 1 << 20;
    private static final ClusterStanding SAME_ETCD = new ClusterStanding(1, 300, 300, 2 * MIB);

    private final Script script = new Script(new StoresConfig()).unseen("/ballast", "x".repeat(2 << 20));
    private final Reports reports = new Reports();
    private final JournalDisk disk = new JournalDisk(
            new JournalDirectory(script.snapshots.resolve(JournalFolder.NAME), "cp1", Clock.systemUTC(), reports),
            "cp1",
            reports);
    private long free = 101 * MIB;
    private long minutes;

    DiskUpkeepTest() {
        IntStream.range(1, 200).forEach(i -> script.unseen("/key-" + i, "v"));
        script.begin(0, "").tick(1, 3, "/key-1");
    }

    private DiskUpkeep upkeep(Neighbour neighbour, Optional<Long> maxSize) {
        var reserve = new DiskReserve(
                script.snapshots, () -> free, 1000 * MIB, new Headroom(Optional.empty()), Distro.KUBEADM, neighbour);
        var budget = new DiskBudget(reserve, maxSize, () -> TimeUnit.MINUTES.toNanos(minutes));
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

    private List<Chain.Base> bases() {
        return script.chains().stream().flatMap(chain -> chain.bases().stream()).toList();
    }

    @Test
    void theLastChainGoesForASaveAndTheJournalCanGoOnWhereItWas() {
        var before = (JournalDisk.Open) disk.recover(() -> {});
        DiskUpkeep upkeep = afterAWhile(Neighbour.SNAPSHOTS);
        assertThat(upkeep.costsASave()).isTrue();

        upkeep.makeWayForASave(SAME_ETCD, 200);

        assertThat(script.chains())
                .singleElement()
                .satisfies(chain -> assertThat(chain.size()).isLessThan(1024));
        assertThat(reports.warnings("because a save needs its room")).hasSize(1);
        var after = (JournalDisk.Open) disk.recover(() -> {});
        assertThat(after.note()).isEqualTo(before.note().next());
        assertThat(after.next().start()).isEqualTo(before.next().start());
        assertThat(after.next().digest()).isEqualTo(before.next().digest());
    }

    @Test
    void oneThatHadEndedLeavesItsStepsOfTheClock() {
        script.step(4, -80);

        afterAWhile(Neighbour.SNAPSHOTS).makeWayForASave(SAME_ETCD, 200);

        assertThat(bases()).isEmpty();
        assertThat(disk.recover(() -> {})).isInstanceOf(JournalDisk.Ended.class);
        assertThat(script.chains().getFirst().steps()).hasSize(1);
    }

    /** Another cluster, a wiped one, a restored one, and one whose keys were deleted. */
    @ParameterizedTest
    @CsvSource({"2,300,300,200", "1,203,300,200", "1,9000,5,200", "1,300,300,19"})
    void itStaysIfEtcdNoLongerHasItsData(long id, long revision, long raftIndex, long keys) {
        DiskUpkeep upkeep = afterAWhile(Neighbour.SNAPSHOTS);
        assertThat(upkeep.costsASave()).isTrue();

        upkeep.makeWayForASave(new ClusterStanding(id, revision, raftIndex, MIB), keys);

        assertThat(bases()).hasSize(1);
    }

    /** The save fits anyway, would not fit even so, or goes to another disk. */
    @ParameterizedTest
    @CsvSource({"103,SNAPSHOTS", "99,SNAPSHOTS", "101,ETCD"})
    void itStaysIfThatMakesNoDifference(long mebibytes, Neighbour neighbour) {
        free = mebibytes * MIB;

        afterAWhile(neighbour).makeWayForASave(SAME_ETCD, 200);

        assertThat(bases()).hasSize(1);
    }

    @Test
    void itStaysWhileTheShortageMayPassAndOnceItHas() {
        DiskUpkeep upkeep = upkeep(Neighbour.SNAPSHOTS, Optional.empty());
        minutes = 14;
        upkeep.makeWayForASave(SAME_ETCD, 200);
        assertThat(bases()).hasSize(1);

        minutes = 16;
        upkeep.run(() -> {});
        free = 500 * MIB;
        upkeep.makeWayForASave(SAME_ETCD, 200);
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
