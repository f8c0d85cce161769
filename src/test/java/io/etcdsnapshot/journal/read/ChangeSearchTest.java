package io.etcdsnapshot.journal.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.Workbench;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The order of changes, and whether history says that the journal may lack some. Its last mark is at second 10. */
class ChangeSearchTest {
    private static final String DOUBT = "The journal has gaps or has stopped";

    private final Script script = new Script()
            .ofCluster("one")
            .begin(0, "")
            .put(
                    1,
                    "/registry/configmaps/default/app",
                    "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{}}")
            .mark(10)
            .seal();

    @Test
    void afterAStepBackTheChangesAreStillInTheirOrder() {
        script.step(10, -80)
                .begin(-80, "this node's clock was set back")
                .delete(-79, "/registry/configmaps/default/app")
                .seal();

        assertThat(script.run("history", "configmap", "app").succeeded().out())
                .containsSubsequence("deleted", "created");
    }

    @ParameterizedTest
    @CsvSource({"nas,300,false", "nas,360,true", "local,60,true", "'local,nas',60,true"})
    void aStoreAloneIsAllowedTheIdleInterval(String stores, int second, boolean doubts) {
        script.machine.setClock(Script.at(second));

        Result result = script.run(
                "history",
                "configmap",
                "app",
                Stream.of(stores.split(",")).map(store -> "--store=" + store).toList());

        assertThat(result.succeeded().err().contains(DOUBT)).isEqualTo(doubts);
    }

    @Test
    void aRollThatIsMadeInMidSearchBringsNoChangeOutOfItsTurn() {
        Script busy =
                new Script(new StoresConfig()).ofCluster("ours").begin(0, "").tick(3, 2, "/k");
        var bench = new Workbench();
        Workbench.Run run = bench.run();
        var search = new ChangeSearch(
                new JournalCatalog(List.of(busy.chains().getFirst().folder()), run.catalog, bench.clock),
                run.clusters,
                SnapshotFilter.ANY,
                Identities.NONE,
                bench.reports);
        var revisions = new ArrayList<Long>();

        search.visit(_ -> true, Script.START, Script.at(99), ChangeSearch.Change::revision, revision -> {
            if (revisions.isEmpty()) {
                busy.tick(5, 2, "/k").rotate(7);
                busy.tendUntil(() -> Script.layout(busy.snapshots).equals(List.of("rolls 1-5", "batch 6")));
            }
            return revisions.add(revision);
        });

        assertThat(revisions).containsExactly(4L, 3L);
        assertThat(search.failures()).isEmpty();
    }
}
