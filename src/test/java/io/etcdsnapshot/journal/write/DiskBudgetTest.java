package io.etcdsnapshot.journal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.testbed.StoresConfig;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each base of these journals takes about 2 MiB. Their disk has 1000 MiB. */
class DiskBudgetTest {
    private static final long MIB = 1 << 20;

    private final Script script = new Script(new StoresConfig()).unseen("/ballast", "x".repeat(2 << 20));
    private long free = 1 << 30;
    private long minutes;
    private boolean isInEveryStore = true;

    private DiskBudget budget(Distro distro, Optional<Long> maxSize) {
        var reserve = new DiskReserve(
                script.snapshots,
                () -> free,
                1000 * MIB,
                new Headroom(Optional.empty()),
                distro,
                DiskReserve.Neighbour.SNAPSHOTS);
        return new DiskBudget(reserve, maxSize, () -> TimeUnit.MINUTES.toNanos(minutes));
    }

    private List<Long> dropped(DiskBudget budget) {
        return budget.plan(script.chains(), _ -> isInEveryStore).drop().stream()
                .map(Chain::number)
                .toList();
    }

    private static boolean pauses(DiskBudget budget) {
        return Attempt.failureOf(() -> budget.requireRoom(2 * MIB, 0, () -> {})).isPresent();
    }

    @Test
    void pastItsSizeTheOldestChainsGoButNeverTheNewest() {
        script.begin(0, "").rotate(1).rotate(2).rotate(3);

        assertThat(dropped(budget(Distro.ETCD, Optional.empty()))).isEmpty();
        assertThat(dropped(budget(Distro.ETCD, Optional.of(5 * MIB)))).containsExactly(1L, 2L);
        assertThat(dropped(budget(Distro.ETCD, Optional.of(MIB)))).containsExactly(1L, 2L, 3L);
    }

    @Test
    void aChainThatAStoreHasYetToGetWaitsForAWhileUnlessItTakesTheRoomOfARestore() {
        script.begin(0, "").rotate(1);
        isInEveryStore = false;
        DiskBudget budget = budget(Distro.ETCD, Optional.of(MIB));

        assertThat(dropped(budget)).isEmpty();
        minutes = 16;
        assertThat(dropped(budget)).containsExactly(1L);
        free = 103 * MIB;
        assertThat(dropped(budget(Distro.ETCD, Optional.empty()))).containsExactly(1L);
    }

    @Test
    void theLastChainOfAClusterThatWasReplacedStaysEvenThen() {
        script.ofCluster("lost")
                .begin(0, "")
                .rotate(1)
                .ofCluster("new")
                .unseen("/ballast", "x".repeat(2 << 20))
                .begin(2, "replaced")
                .rotate(3);

        assertThat(dropped(budget(Distro.ETCD, Optional.of(MIB)))).containsExactly(1L, 3L);
    }

    /** The floor, a save and a restore; and above that the next base and 16 MiB. */
    @ParameterizedTest
    @CsvSource({"ETCD,104", "KUBEADM,174", "K3S,236"})
    void chainsGoWellBeforeItWouldHaveToPause(Distro distro, long reserve) {
        script.begin(0, "").rotate(1).rotate(2);

        free = (reserve + 19) * MIB;
        assertThat(dropped(budget(distro, Optional.empty()))).isEmpty();

        free = (reserve + 17) * MIB;
        DiskBudget budget = budget(distro, Optional.empty());
        assertThat(dropped(budget)).containsExactly(1L);
        assertThat(pauses(budget)).isFalse();
    }

    @Test
    void onAShortDiskNoBaseIsBegunBeforeAPlanKnowsTheDatabase() {
        free = 103 * MIB;
        DiskBudget budget = budget(Distro.ETCD, Optional.empty());
        assertThat(dropped(budget)).isEmpty();

        assertThat(pauses(budget)).isTrue();
    }

    @Test
    void aRestoreThatTakesItsRoomForAWhileCostsNoChainAndNoPause() {
        script.begin(0, "").rotate(1).rotate(2);
        DiskBudget budget = budget(Distro.K3S, Optional.empty());
        assertThat(dropped(budget)).isEmpty();

        free = 110 * MIB;
        minutes = 14;
        assertThat(dropped(budget)).isEmpty();
        assertThat(pauses(budget)).isFalse();

        minutes = 16;
        assertThat(dropped(budget)).containsExactly(1L, 2L);
        assertThat(pauses(budget)).isTrue();
    }

    @Test
    void theRoomForASaveIsWaitedForOnlyBrieflyAndTheFloorNotAtAll() {
        script.begin(0, "").rotate(1).rotate(2);
        DiskBudget budget = budget(Distro.ETCD, Optional.empty());
        assertThat(dropped(budget)).isEmpty();

        free = 101 * MIB;
        assertThat(pauses(budget)).isTrue();
        assertThat(dropped(budget)).isEmpty();
        free = 99 * MIB;
        assertThat(dropped(budget)).containsExactly(1L);

        free = 101 * MIB;
        minutes = 3;
        assertThat(dropped(budget)).containsExactly(1L);
    }

    @Test
    void whereOthersHaveFilledTheDiskPastTheKubeletsLineItPausesAndKeepsWhatItHas() {
        script.begin(0, "").rotate(1).rotate(2);
        free = 140 * MIB;
        DiskBudget budget = budget(Distro.KUBEADM, Optional.empty());

        assertThat(dropped(budget)).isEmpty();
        assertThatThrownBy(() -> budget.requireRoom(2 * MIB, 0, () -> {}))
                .hasMessageContaining("174.0 MiB must stay free for the kubelet, a save and a restore");
    }

    @Test
    void aChainThatHasTakenAQuarterOfTheSizeEndsSoThatItCanGoInItsTurn() {
        script.begin(0, "");
        var random = new Random(1);
        byte[] noise = new byte[3 << 20];
        random.nextBytes(noise);
        script.put(1, "/noise", Base64.getEncoder().encodeToString(noise)).seal();

        assertThat(budget(Distro.ETCD, Optional.of(20 * MIB))
                        .plan(script.chains(), _ -> isInEveryStore)
                        .endNewest())
                .isFalse();
        assertThat(budget(Distro.ETCD, Optional.of(10 * MIB))
                        .plan(script.chains(), _ -> isInEveryStore)
                        .endNewest())
                .isTrue();
    }
}
