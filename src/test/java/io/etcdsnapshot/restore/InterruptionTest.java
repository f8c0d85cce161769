package io.etcdsnapshot.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.RaftStart;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A restore that dies or fails at each of its steps, with a log in a directory of its own so that there are the most. */
class InterruptionTest {
    /** Nothing in the program goes on past it, or rolls back for it. */
    private static final class Death extends Error {}

    private final Scene scene = new Scene();
    private final Path wal = scene.withWalDir();
    private final String before = state();

    private String state() {
        return Scene.filesIn(scene.data) + Scene.filesIn(wal) + Scene.filesIn(scene.snapshot.getParent());
    }

    private List<Object> command() {
        return scene.command("--yes", "--wal-dir", wal);
    }

    private Result dyingAt(int moment, String pattern, List<?> command) {
        var seen = new AtomicInteger();
        return scene.machine.runWatched(
                line -> {
                    if (line.matches("(?s).*msg=\"(" + pattern + ").*") && seen.incrementAndGet() == moment) {
                        throw new Death();
                    }
                },
                command);
    }

    private Path work() {
        return Path.of(scene.data + "-restoring");
    }

    private void assertRestored(Result result) {
        assertThat(scene.contents().revision()).isEqualTo(1_000_000_011L);
        assertThat(TestNode.namesIn(wal)).containsExactly(RaftStart.LOG_NAME);
        assertThat(work()).doesNotExist();
        scene.machine
                .run(Scene.wordsOf(result.out().lines().toList().getLast()), "--yes")
                .succeeded();
        assertThat(state()).as("after going back").isEqualTo(before);
    }

    /** Each of the three steps is done and then noted, and the first note comes before them. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7})
    void theSameCommandFinishesTheJob(int moment) {
        dyingAt(moment, "Done|Noted", command()).exited(1).said("Death");

        assertRestored(scene.machine.run(command()).succeededCleanly());
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5, 6, 7})
    void orItCanBeUndone(int moment) {
        dyingAt(moment, "Done|Noted", command()).exited(1);

        scene.machine.run("restore", "--undo", work(), "--yes").succeededCleanly();

        assertThat(state()).isEqualTo(before);
        assertThat(work()).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void anUndoThatDiesIsFinishedTheSameWay(int moment) {
        List<Object> undo = Programs.words(
                Scene.wordsOf(
                        scene.machine.run(command()).out().lines().toList().getLast()),
                "--yes");
        dyingAt(moment, "Undone|Noted", undo).exited(1).said("Death");

        scene.machine.run(undo).succeededCleanly();

        assertThat(state()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aStepThatFailsIsRolledBack(int step) {
        var seen = new AtomicInteger();

        scene.machine
                .runWatched(
                        line -> {
                            if (line.contains("msg=\"Done") && seen.incrementAndGet() == step) {
                                throw Failure.of("the disk broke");
                            }
                        },
                        command())
                .exited(1)
                .said("the disk broke; the restore was rolled back");

        assertThat(state()).isEqualTo(before);
        assertThat(TestNode.namesIn(scene.data.getParent())).containsExactly("etcd");
    }

    @Test
    void anEtcdThatFoundedItselfInTheGapIsMovedAside() {
        dyingAt(2, "Done", command()).exited(1);
        Programs.write(scene.data.resolve("member/snap/db"), new BoltFile().database());
        Programs.write(wal.resolve(RaftStart.LOG_NAME), "its log");

        assertRestored(scene.machine.run(command()).succeeded());
    }

    @Test
    void aRestoreThatHadMovedNothingIsBegunAfresh() {
        scene.underKubeadm("cp1", Scene.URL, "--wal-dir=/disk/wal");
        dyingAt(1, "Moving the control", scene.command("--yes")).exited(1);
        assertThat(work()).exists();
        scene.snapshotOf(Scene.alone().withKeys(20));

        scene.restore().succeededCleanly();

        assertThat(scene.contents().keys()).isEqualTo(20);
    }

    @Test
    void preparedDataThatHasVanishedIsNoSuccess() throws IOException {
        dyingAt(1, "Done", command()).exited(1);
        Trees.remove(work().resolve("restore.new/member"));

        scene.machine.run(command()).failed(1, "is gone", "rolled back");

        assertThat(state()).isEqualTo(before);
    }

    @Test
    void anUndoLeavesThePodsAloneIfItIsToldTo() {
        scene.underKubeadm("cp1", Scene.URL, "--wal-dir=/disk/wal");
        List<String> undo = Scene.wordsOf(scene.restore().out().lines().toList().getLast());
        String manifests = TestNode.fingerprint(scene.manifests);

        scene.refuses(Programs.words(undo, "--yes", "--cluster=a"), 2, "--cluster does not apply to --undo");
        scene.machine.run(undo, "--yes", "--no-service").succeededCleanly();

        assertThat(TestNode.fingerprint(scene.manifests)).isEqualTo(manifests);
        assertThat(state()).isEqualTo(before);
    }

    @Test
    void anotherRequestIsNotTakenForTheUnfinishedOne() {
        dyingAt(1, "Done", command()).exited(1);

        scene.refuses(Programs.words(command(), "--bump-revision=7"), 1, "was cut short", "--undo " + work());
    }

    @Test
    void kubeadmIsStillFoundWhileItsManifestsAreAside() {
        scene.underKubeadm("cp1", Scene.URL, "--wal-dir=/disk/wal");
        String manifests = Scene.filesIn(scene.manifests.getParent());
        dyingAt(1, "Done", scene.command("--yes")).exited(1);
        assertThat(TestNode.namesIn(scene.manifests)).containsExactly("kube-vip.yaml");

        assertRestored(scene.restore().succeededCleanly());

        assertThat(Scene.filesIn(scene.manifests.getParent())).isEqualTo(manifests);
    }

    @Test
    void aSecondRestoreWaitsItsTurn() {
        var second = new ArrayList<Result>();

        Result first = scene.machine.runWatched(
                line -> {
                    if (line.contains("msg=\"Done") && second.isEmpty()) {
                        second.add(scene.machine.run(command(), "--wait=0s"));
                    }
                },
                command());

        second.getFirst().failed(75, "holds the lock");
        assertRestored(first.succeeded());
    }

    /** Its form is stored, and so has to be read for ever. */
    @Test
    void aNoteOfVersionOneIsRead() throws IOException {
        Path kept = Path.of(scene.data + "-before-20261226T110000Z");
        Trees.move(scene.data.resolve("member"), kept.resolve("member"));
        Programs.write(scene.data.resolve("member/snap/db"), "restored");
        Programs.write(scene.data.resolve("member/wal/0-0.wal"), "its log");
        String note = """
                {"version": %d, "kind": "member", "request": "latest", "snapshot": "file:///a", "revision": 1000000011,
                 "bump": 1000000000, "stamp": "20261226T110000Z", "dataDir": "%s", "oldInode": 0, "done": 2, "otherMembers": []}
                """;

        Programs.write(kept.resolve("restore.json"), note.formatted(4, scene.data));
        scene.refuses(List.of("restore", "--undo", kept, "--yes"), 1, "of a later release");

        Programs.write(kept.resolve("restore.json"), note.formatted(1, scene.data));
        scene.refuses(List.of("restore", "--undo", kept, "--yes"), 1, "--bump-revision=0 moves the old files back");
        scene.machine
                .run("restore", "--undo", kept, "--yes", "--bump-revision=0")
                .succeededCleanly();
        assertThat(state()).isEqualTo(before);
    }

    @Test
    void everyCommandThatWatchesTheNodeNamesIt() {
        scene.underKubeadm("cp1", Scene.URL, "--wal-dir=/disk/wal");
        dyingAt(1, "Done", scene.command("--yes")).exited(1);
        String resume = "sudo etcd-snapshot restore --resume " + work();

        assertThat(scene.machine.finding("restore")).startsWith("fail").contains(resume);
        scene.machine.run("status").exited(1).said(resume);
        scene.machine.run("save").failed(1, resume).neverSaid("start the server");
        Machine.Running journal = scene.machine.start("journal").awaitWords(resume);
        journal.task().cancelAndWait(Duration.ofSeconds(30));

        assertRestored(scene.machine.run(Scene.wordsOf(resume), "--yes").succeededCleanly());
        scene.machine.run("status").neverSaid("unfinished");
    }

    @Test
    void anUndoThatWasCutShortIsNamedToo() {
        List<String> undo = Scene.wordsOf(
                scene.machine.run(command()).out().lines().toList().getLast());
        dyingAt(1, "Undone", Programs.words(undo, "--yes")).exited(1);

        scene.machine
                .run("status", "--data-dir", scene.data, "--distro=etcd")
                .exited(1)
                .said(String.join(" ", undo));
    }

    @Test
    void afterADayTheSameWordsAreNotTakenForTheSameRestore() {
        dyingAt(1, "Done", command()).exited(1);
        Path note = work().resolve("restore.json");
        Programs.write(note, Programs.read(note).replaceFirst("\\d{8}T\\d{6}Z", "20200101T000000Z"));

        scene.refuses(command(), 1, "of 2020-01-01T00:00:00Z was cut short", "--resume " + work());

        assertRestored(scene.machine.run("restore", "--resume", work(), "--yes").succeededCleanly());
    }

    @Test
    void noNewRestoreBeginsOverAnUndoThatWasCutShort() {
        List<String> undo = Scene.wordsOf(
                scene.machine.run(command()).out().lines().toList().getLast());
        dyingAt(1, "Undone", Programs.words(undo, "--yes")).exited(1);

        scene.refuses(command(), 1, "was cut short", String.join(" ", undo));
    }

    @Test
    void dataThatHasOvertakenItIsNeverSetAside() {
        dyingAt(1, "Done", command()).exited(1);
        Programs.write(
                scene.data.resolve("member/snap/db"),
                Scene.alone()
                        .row("meta", "finishedCompactRev".getBytes(UTF_8), BoltFile.revisionKey(5_000_000_000L, ""))
                        .database());

        for (String way : List.of("--resume", "--undo")) {
            scene.refuses(List.of("restore", way, work(), "--yes"), 1, "has got to revision 5000000000");
        }
    }

    @Test
    void aRollbackThatWasCutShortIsOnlyFinishedBackwards() {
        dyingAt(1, "Done", command()).exited(1);
        dyingAt(1, "Undone", List.of("restore", "--undo", work(), "--yes")).exited(1);

        scene.refuses(List.of("restore", "--resume", work(), "--yes"), 1, "the undoing", "--undo " + work());
    }
}
