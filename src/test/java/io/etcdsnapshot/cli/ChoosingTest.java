package io.etcdsnapshot.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.store.SummaryJson;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Which copies the commands take for this cluster's, and for good, with no server to ask. */
class ChoosingTest {
    private static final String OURS = "aaaa1111-0000";
    private static final String THEIRS = "aaaa2222-0000";

    private final Machine machine = new Machine();
    private final Path directory = Programs.newDirectory();
    private final long now = Instant.now().getEpochSecond();

    private Result run(String line, Object... more) {
        return machine.run(List.of(line.split(" ")), List.of(more), "--distro=etcd", "--dir", directory);
    }

    private String name(String node, int hoursAgo) {
        return "on-demand-" + node + "-" + (now - 3600L * hoursAgo);
    }

    private String plant(String name, byte[] content) {
        Programs.write(directory.resolve(name), content);
        return name;
    }

    /** A snapshot with its summary, as a save on that node leaves them. */
    private String saved(String node, int hoursAgo, String cluster, Suspicion... suspicions) {
        byte[] content = new BoltFile().ofCluster(cluster).withKeys(hoursAgo).snapshot();
        var summary = new Summary(
                Samples.origin(node, cluster, ""),
                "1",
                "3.5.16",
                Optional.of(new Summary.State(hoursAgo + 2, hoursAgo + 1)),
                true,
                true,
                Samples.fingerprint(content, content),
                List.of(suspicions));
        String name = name(node, hoursAgo);
        Programs.write(summaryOf(name), Json.compact(SummaryJson.of(summary)));
        return plant(name, content);
    }

    private Path summaryOf(String name) {
        return directory.resolve("." + name + ".summary");
    }

    private Result download(String what, Object... flags) {
        return run("download -o json", what, "--to", Programs.newDirectory(), List.of(flags));
    }

    private String latest(Object... flags) {
        return download("latest", flags).succeeded().json().at("/source/name").asText();
    }

    private List<String> files() {
        return TestNode.namesButSummariesIn(directory);
    }

    @Test
    void anotherClustersCopiesAreNeitherFreshNorLatestNorPruned() {
        List<String> ours = List.of(saved("cp1", 721, OURS), saved("cp1", 720, OURS));
        List<String> theirs = List.of(saved("x", 2, THEIRS), saved("x", 1, THEIRS));

        run("status").failed(1, "stale");
        run("status --cluster", THEIRS).succeeded();
        assertThat(latest()).isEqualTo(ours.getLast());
        download("latest").said("another cluster", "--cluster " + THEIRS);
        assertThat(latest("--cluster=aaaa2")).isEqualTo(theirs.getLast());
        download("latest", "--cluster=aaaa").failed(2, OURS, THEIRS);

        run("prune --snapshot-retention=1").succeeded();
        assertThat(files()).containsExactly(ours.getLast(), theirs.getFirst(), theirs.getLast());
        assertThat(summaryOf(ours.getFirst())).doesNotExist();
    }

    @Test
    void aMachineOfNeitherClusterIsAskedWhich() {
        saved("x", 2, OURS);
        saved("y", 1, THEIRS);

        download("latest").failed(2, "--cluster ID", OURS, THEIRS);
        run("status").failed(1, "--cluster ID");
    }

    @Test
    void aCopyWithNoSummaryIsOfTheClusterThatItsPagesName() {
        String ours = saved("cp1", 5, OURS);
        plant(name("x", 1), new BoltFile().ofCluster(THEIRS).snapshot());

        assertThat(latest()).isEqualTo(ours);
        assertThat(run("verify latest").succeeded().out()).contains(ours).hasLineCount(1);
        download("latest", "--cluster=bbbb").failed(2, "only of others", THEIRS);
        run("verify latest --cluster=bbbb").exited(2);
    }

    @Test
    void latestAtATimeIsTheNewestGoodOneByThen() {
        String old = saved("cp1", 9, OURS);
        saved("cp1", 6, OURS, Suspicion.CORRUPT_ALARM);
        String recent = saved("cp1", 3, OURS);

        assertThat(latest("--at=4h")).isEqualTo(old);
        assertThat(latest("--at", Instant.ofEpochSecond(now - 3 * 3600))).isEqualTo(recent);
        download("latest", "--at=10h").failed(1, "there is no snapshot from");
        download(old, "--at=4h").failed(2, "--at applies only to latest");
        download("latest", "--at=soon").failed(2, "soon");
    }

    @Test
    void aSuspectCopyIsGivenOnlyByName() {
        String suspect = saved("cp1", 1, OURS, Suspicion.CORRUPT_ALARM);

        download("latest").failed(1, "ask for a suspect one by its name");
        download(suspect).succeeded().said("is suspect, because etcd had raised a CORRUPT alarm");
        assertThat(run("verify").exited(1).out()).startsWith("SUSPECT ");
        assertThat(machine.run("verify", directory.resolve(suspect)).exited(1).out())
                .startsWith("SUSPECT ");
    }

    @Test
    void aCopyThatWasSwappedForAnotherOfItsSizeContradictsItsSummary() {
        plant(
                saved("cp1", 1, OURS),
                new BoltFile().ofCluster(THEIRS).withKeys(1).snapshot());

        assertThat(run("verify").exited(1).out()).contains("SUSPECT", "not the file that its summary describes");
        download("latest").exited(1);
    }

    @Test
    void theWideListAddsWhatTheSummariesSay() {
        plant(name("cp1", 4), Samples.snapshot(1));
        saved("cp1", 3, OURS);
        saved("cp1", 2, OURS, Suspicion.CORRUPT_ALARM);
        plant(name("cp1", 1), new byte[7]);

        assertThat(run("list --wide").succeededCleanly().out().lines().map(line -> List.of(line.split(" +"))))
                .map(cells -> String.join(" ", cells.subList(5, 9)))
                .containsExactly(
                        "Revision Keys Cluster Verdict",
                        "- - - unchecked",
                        "5 4 aaaa1111 good",
                        "4 3 aaaa1111 suspect",
                        "- - - damaged");
        assertThat(run("list").out().lines()).allMatch(line -> line.split(" +").length == 4);
    }

    @Test
    void lettersWithTheirChecksumAreNoSnapshot() {
        plant(name("cp1", 1), Samples.withChecksum("x".repeat(4096).getBytes(UTF_8)));

        assertThat(run("verify").exited(1).out()).contains("BAD", "it is no etcd database");
        download("latest").exited(1);
    }

    @Test
    void aLinkIsNoCopyToKeepAndItsTargetStays() throws IOException {
        List<String> real = List.of(saved("cp1", 5, OURS), saved("cp1", 4, OURS), saved("cp1", 3, OURS));
        Files.createSymbolicLink(directory.resolve(name("cp1", 1)), Path.of(real.getFirst()));

        run("prune --snapshot-retention=1").succeeded();

        assertThat(files()).containsExactly(real.getFirst(), real.getLast(), name("cp1", 1));
    }

    @Test
    void aLinkThatLoopsIsAWarning() throws IOException {
        String real = saved("cp1", 2, OURS);
        Files.createSymbolicLink(directory.resolve(name("cp1", 1)), Path.of(name("cp1", 1)));

        for (Result result : List.of(run("list"), run("prune --snapshot-retention=1"), download("latest"))) {
            assertThat(result.succeeded().lines("warning"))
                    .singleElement()
                    .asString()
                    .contains("Passing over a link");
        }
        assertThat(latest()).isEqualTo(real);
    }

    @Test
    void aPipeInASummarysPlaceIsNotWaitedFor() {
        String name = plant(name("cp1", 1), Samples.snapshot(1));
        Programs.run("mkfifo", summaryOf(name)).succeeded();

        assertThat(run("list --wide").succeeded().out()).contains("suspect");
    }

    @Test
    void aDateAfterTheNameIsTheSameSeriesAndOtherFilesAreCounted() {
        String older = plant("pre-upgrade-20261224-1200-cp1-" + (now - 20), Samples.snapshot(1));
        String newer = plant("pre-upgrade-20261225-1200-cp1-" + (now - 10), Samples.snapshot(1));
        String other = plant("pre-upgrade-etcd-cp1-" + (now - 30), Samples.snapshot(1));

        run("prune --name=pre-upgrade --snapshot-retention=1").succeeded().said(older, "1 file");

        assertThat(files()).containsExactly(newer, other);
    }

    @Test
    void verifyChecksEveryStoreThatIsNamed() {
        String name = saved("cp1", 1, OURS);

        Result both = run(
                "verify --store=local --store=s3 --s3 --s3-bucket=backups --s3-access-key=a --s3-secret-key=b",
                "--s3-endpoint=http://127.0.0.1:" + Programs.freePort());

        assertThat(both.exited(3).said("connection refused").out())
                .startsWith("ok ")
                .contains(name);
    }

    @Test
    void aFormatThatIsTooNewIsAWarning() {
        plant(
                name("cp1", 1),
                new BoltFile().row("meta", "storageVersion", "4.0.0").snapshot());

        run("verify").succeeded().said("were not checked", "etcd 4.0.0");
        download("latest").succeeded().said("were not checked");
    }

    @Test
    void aRenamedCopyGetsAHint() {
        plant("snapshot.db", Samples.contentFor("x.zip"));
        plant("snapshot.zip", Samples.contentFor("x"));

        assertThat(run("verify").exited(1).out()).contains("try it with .zip", "take .zip off");
    }

    @Test
    void aFileInALinkedDirectoryHasTheVerdictThatLiesBesideTheLink() throws IOException {
        String name = saved("cp1", 1, OURS, Suspicion.CORRUPT_ALARM);
        Path db = Programs.newDirectory();
        Files.move(
                summaryOf(name), Files.createDirectory(db.resolve(".metadata")).resolve(name + ".summary"));
        Path link = Files.createSymbolicLink(db.resolve("snapshots"), directory);

        assertThat(machine.run("verify", link.resolve(name)).exited(1).out()).startsWith("SUSPECT ");
    }

    @Test
    void anEmptySnapshotIsNeverHandedOverInSilence() {
        plant(name("cp1", 1), new BoltFile().snapshot());

        download("latest").succeeded().said("holds no keys at all");
    }
}
