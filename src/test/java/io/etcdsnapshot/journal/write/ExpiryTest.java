package io.etcdsnapshot.journal.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.testbed.Programs;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ExpiryTest {
    private final Script script = new Script();

    private List<Long> expired(int cutOff) {
        return new Expiry(Script.at(cutOff), 1)
                .among(script.chains()).stream().map(Chain::number).toList();
    }

    @Test
    void aChainGoesOnlyOnceALaterBaseIsOlderThanTheCutOff() {
        script.begin(0, "").rotate(100).rotate(200);

        assertThat(expired(99)).isEmpty();
        assertThat(expired(199)).containsExactly(1L);
        assertThat(expired(1_000_000)).containsExactly(1L, 2L);
    }

    @Test
    void aBaseFromAClockThatStoodInThePastPushesNothingOut() {
        script.begin(0, "").mark(500).begin(-1_000_000, "this node's clock was set back");

        assertThat(expired(499)).isEmpty();
    }

    @Test
    void aClockThatJumpsAheadLeavesAsManyChainsAsTheTimeToKeepHolds() {
        script.begin(0, "").rotate(1).rotate(2).rotate(3);
        var intervals = new JournalIntervals(Duration.ofSeconds(10), Duration.ofDays(1), Duration.ofDays(3));

        assertThat(Expiry.at(Script.START.plus(Duration.ofDays(30)), intervals).among(script.chains()))
                .map(Chain::number)
                .containsExactly(1L);
    }

    @Test
    void theStepsOfAChainThatWasDroppedStayForTheTimeToKeep() {
        script.begin(0, "").step(10, 20).rotate(100).rotate(200);
        script.chains().subList(0, 2).forEach(Chain::drop);

        assertThat(Expiry.expendable(script.chains())).isEmpty();
        assertThat(expired(20)).isEmpty();
        assertThat(expired(21)).containsExactly(1L);
    }

    @Test
    void aBaseThatIsNotWholeReplacesNothing() {
        script.begin(0, "").put(1, "/k", "v").rotate(100);
        Programs.write(Script.files(script.snapshots, "r2-").getFirst(), "cut short");

        assertThat(expired(1_000_000)).isEmpty();
    }

    @Test
    void theLastChainOfAClusterOutlivesItsSuccessors() {
        script.ofCluster("lost")
                .begin(0, "")
                .rotate(100)
                .ofCluster("reinstalled")
                .begin(200, "replaced")
                .rotate(300);

        assertThat(expired(1_000_000)).containsExactly(1L, 3L);
    }

    @Test
    void inASharedStoreOnlyThisJournalAndItsForerunnersAreOurs() {
        List<Chain> own = script.ofCluster("ours").begin(500, "").chains();
        Chain older = new Script().ofCluster("ours").begin(0, "").chains().getFirst();
        Chain forerunner = keptBy("another", "cp1", older);
        Chain peer = keptBy("another", "cp2", older);
        Chain namesake = keptBy(
                "another",
                "cp1",
                new Script().ofCluster("theirs").begin(0, "").chains().getFirst());

        assertThat(Expiry.ours(List.of(own.getFirst(), peer, namesake, forerunner), own))
                .containsExactly(forerunner, own.getFirst());
    }

    private static Chain keptBy(String journal, String node, Chain chain) {
        return new Chain(
                chain.folder(),
                new ChainId(chain.id().stamp(), chain.id().random(), node),
                Optional.of(new ChainNote(journal, 9, 1, 0, "")),
                chain.bases(),
                chain.segments(),
                chain.superseded(),
                chain.sidecars());
    }
}
