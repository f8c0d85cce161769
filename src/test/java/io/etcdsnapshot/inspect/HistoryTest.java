package io.etcdsnapshot.inspect;

import static io.etcdsnapshot.testbed.Desk.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Desk;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import java.util.List;
import org.junit.jupiter.api.Test;

class HistoryTest {
    private final Desk desk = new Desk();
    private final BoltFile file = Desk.cluster();

    private String write(String rest) {
        return desk.store(with(file, "ConfigMap", "configmaps/shop/a", "", rest));
    }

    private static List<String> states(Result result) {
        return result.json().path("snapshots").findValuesAsText("state");
    }

    @Test
    void itShowsWhereAnObjectCameChangedAndWent() {
        desk.store(file);
        write("'data':{'x':'1'}");
        write("'data':{'x':'1'},'status':{}");
        String last = write("'data':{'x':'2'}");
        desk.store(file.delete("/registry/configmaps/shop/a"));
        desk.store(file);

        assertThat(states(desk.run("history", "cm", "a", "-n=shop", "-o=json").succeededCleanly()))
                .containsExactly("absent", "deleted", "changed", "unchanged", "created", "absent");
        assertThat(desk.run("history", "cm/a", "-n=shop")
                        .said("The last snapshot that has it is " + last)
                        .out())
                .containsPattern(last + " +local +2023-11-14T22:16:20Z +changed +5 +data.x");
        desk.run("history", "cm", "a").failed(1, "no snapshot has cm/a in the namespace default");
        desk.run("history", "cmm", "a").failed(2, "has no kind called");
    }

    @Test
    void aDamagedSnapshotIsUnknownAndNotAbsent() {
        write("");
        desk.store(Samples.flipped(file.snapshot(), 2500), "");
        write("");

        assertThat(states(desk.run("history", "cm", "a", "-n=shop", "-o=json").failed(3, "checksum")))
                .containsExactly("unchanged", "unknown", "present");
    }
}
