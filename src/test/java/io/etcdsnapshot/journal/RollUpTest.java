package io.etcdsnapshot.journal;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.StoresConfig;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Segment n of these journals is of second n, and holds revision n. */
class RollUpTest {
    private final Path nas = Programs.newDirectory();
    private final Path vault = Programs.newDirectory();
    private final Script script = new Script(new StoresConfig()
                    .with("nas", "dir: " + nas, "plain: true")
                    .with("vault", "dir: " + vault, "plain: true", "append-only: true"))
            .begin(1, "");

    private void tendUntilAllAre(String... layout) {
        script.tendUntil(() -> Stream.of(script.snapshots, nas)
                        .allMatch(store -> Script.layout(store).equals(List.of(layout)))
                && Script.layout(vault).containsAll(List.of(layout))
                && Stream.of(nas, vault)
                        .allMatch(store -> Script.files(store, "r").size()
                                >= script.chains().size()));
    }

    private void assertEachStoreGives(int... seconds) {
        for (String store : List.of("local", "nas", "vault")) {
            for (int second : seconds) {
                assertThat(script.run("get", "latest", "/k", "--store", store, "--at", Script.at(second))
                                .succeededCleanly()
                                .out()
                                .strip())
                        .endsWith("at " + second);
            }
        }
        script.run("verify").succeeded();
    }

    @Test
    void eachFullBatchBecomesARollAndAFinishedChainOneLargeRoll() {
        script.tick(2, 3, "/k");
        tendUntilAllAre("batch 1", "batch 2", "batch 3", "batch 4");

        script.tick(5, 125, "/k");
        tendUntilAllAre("chain 1-63", "chain 64-127", "batch 128", "batch 129");
        assertEachStoreGives(2, 63, 64, 129);

        script.rotate(130).tick(131, 1, "/k");
        tendUntilAllAre("rolls 1-129", "batch 130", "batch 131");
        assertEachStoreGives(2, 129, 131);
        assertThat(Script.layout(vault)).contains("batch 4", "chain 1-63");
        assertThat(Stream.of("local", "nas", "vault").map(script::spans)).containsOnly(List.of("exact 1-130"));
    }

    @Test
    void lateSegmentsAreRolledApartSoThatTheSpansStayAsTheyWere() {
        script.tick(2, 3, "/k")
                .put(100, "/k", "late")
                .mark(101)
                .seal()
                .tick(102, 2, "/k")
                .rotate(104);
        List<String> spans = script.spans("local");

        tendUntilAllAre("rolls 1-4", "rolls 5", "rolls 6-7", "batch 8");

        assertThat(script.spans("vault")).isEqualTo(spans).containsExactly("exact 1-4", "late 4-5", "exact 5-7");
    }

    @Test
    void muchDataMakesALargeRollAtOnce() {
        var random = new Random(1);
        for (int second = 2; second <= 5; second++) {
            byte[] noise = new byte[3 << 20];
            random.nextBytes(noise);
            script.put(second, "/noise", Base64.getEncoder().encodeToString(noise))
                    .tick(second, 1, "/k");
        }

        tendUntilAllAre("rolls 1-4", "batch 5");

        assertEachStoreGives(3, 5);
    }

    /** A crash leaves the roll, and any of its parts. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3})
    void whatACrashLeftInMidRollUpIsReadAsItIsAndTidiedLater(int removed) {
        script.tick(2, 3, "/k").rotate(5);
        Path before = Programs.copyOf(script.snapshots);
        tendUntilAllAre("rolls 1-4", "batch 5");
        Script.files(before, "000000000").stream()
                .limit(removed)
                .forEach(file -> Programs.run("rm", file).succeeded());
        Script.files(nas, "*.index").forEach(index -> Programs.run("rm", index).succeeded());
        for (Path store : List.of(script.snapshots, nas)) {
            Programs.run("cp", "--recursive", before.resolve(".journal"), store).succeeded();
        }

        assertThat(script.spans("nas")).containsExactly("exact 1-4");
        assertEachStoreGives(2, 4);
        tendUntilAllAre("rolls 1-4", "batch 5");
    }

    @Test
    void aDamagedSegmentIsLeftOutAndAStoresSoundCopyStays() {
        script.tick(2, 3, "/k");
        tendUntilAllAre("batch 1", "batch 2", "batch 3", "batch 4");
        Programs.write(Script.files(script.snapshots, "0000000003-").getFirst(), "damaged");
        script.rotate(5);

        script.tendUntil(() -> Script.layout(nas).equals(List.of("rolls 1-2", "batch 3", "rolls 4", "batch 5")))
                .said("is missing or damaged");

        script.run("get", "latest", "/k", "--store=nas", "--at-revision=3").succeededCleanly();
    }

    @Test
    void aDamagedRollCostsNoneOfItsParts() {
        script.tick(2, 3, "/k").rotate(5);
        Path before = Programs.copyOf(script.snapshots);
        tendUntilAllAre("rolls 1-4", "batch 5");
        Programs.run("cp", "--recursive", before.resolve(".journal"), script.snapshots)
                .succeeded();
        Programs.write(Script.files(script.snapshots, "*_0000000001_").getFirst(), "damaged");

        script.tendUntilItSays("is missing or damaged");

        assertThat(Script.layout(script.snapshots)).contains("batch 1", "batch 4");
    }

    /** The journal goes on from the image, and gives the same numbers to other segments. */
    @Test
    void afterADiskIsPutBackFromAnImageTheStoresKeepWhatCameAfterThat() {
        script.tick(2, 2, "/k");
        Runnable putBack = script.image();
        script.tick(4, 2, "/k");
        tendUntilAllAre("batch 1", "batch 2", "batch 3", "batch 4", "batch 5");
        putBack.run();
        script.mark(10).tick(11, 70, "/k");

        script.tendUntil(() -> Stream.of(nas, vault)
                .allMatch(store -> Script.layout(store).containsAll(List.of("chain 1-63", "batch 73"))));

        for (String store : List.of("nas", "vault")) {
            for (int second : List.of(5, 80)) {
                assertThat(script.run("get", "latest", "/k", "--store", store, "--at", Script.at(second))
                                .succeeded()
                                .out())
                        .contains("at " + second);
            }
        }
    }
}
