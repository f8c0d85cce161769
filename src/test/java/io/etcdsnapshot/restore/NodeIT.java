package io.etcdsnapshot.restore;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.database.RaftStart;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.os.Access;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The built program, among what a real node has: other users, other disks, and signals. */
class NodeIT {
    private final Scene scene = new Scene();

    /** rke2#6466, rke2#2150 */
    @Test
    void theNewDataHasTheOldOnesOwnerModeAndLabelUnderAnyUmask() throws IOException {
        Path member = scene.data.resolve("member");
        Access own = Access.of(member, member);
        // Only root can give a file away, or label it. For anyone else, the modes are what is put to the test.
        Access etcds = own.user() == 0
                ? new Access(4242, 4343, 0750, 0640, "system_u:object_r:container_file_t:s0\0")
                : new Access(own.user(), own.group(), 0750, 0640, own.label());
        etcds.applyTo(scene.data);

        Tool.BARE
                .under("sh", "-c", "umask 0077; exec \"$@\"", "sh")
                .run(scene.command("--yes"))
                .succeededCleanly();

        try (Stream<Path> files = Files.walk(member)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(Access.of(file.getParent(), file)).isEqualTo(etcds);
                assertThat(Access.of(file, file))
                        .isEqualTo(new Access(etcds.user(), etcds.group(), 0640, 0640, etcds.label()));
            }
        }
        assertThat(Access.of(member, member.resolve("snap/db"))).isEqualTo(etcds);
    }

    @Test
    void aDataDirectoryThatIsAMountPointKeepsTheOldDataInside() {
        Path mount = Programs.newDirectory();
        Tool tool = Tool.BARE.afterMounting("mount --bind " + scene.data + " " + mount);
        String old = Scene.filesIn(scene.data.resolve("member"));

        String last = tool.run(scene.command("--yes", "--data-dir", mount))
                .succeededCleanly()
                .out()
                .lines()
                .toList()
                .getLast();

        assertThat(last).contains(mount + "/before-");
        assertThat(scene.contents().keys()).isEqualTo(10);
        tool.run(Scene.wordsOf(last), "--yes").succeededCleanly();
        assertThat(Scene.filesIn(scene.data.resolve("member"))).isEqualTo(old);
    }

    /** An etcd that starts on a WAL directory with no log in it removes all that is there. */
    @Test
    void theOldLogLeavesADiskOfItsOwnAndComesBack() {
        Path wal = scene.withWalDir();
        Tool tool = Tool.BARE.afterMounting("mount --bind " + wal + " " + wal);

        JsonNode restored = tool.run(scene.command("--yes", "--wal-dir", wal, "-o=json"))
                .succeededCleanly()
                .json();

        assertThat(TestNode.namesIn(wal)).containsExactly(RaftStart.LOG_NAME);
        tool.run(Scene.wordsOf(restored.path("undoCommand").asText()), "--yes").succeededCleanly();
        assertThat(TestNode.namesIn(wal)).containsExactly("7-7.wal");
        assertThat(wal.resolve("7-7.wal")).hasContent("old log");
    }

    @Test
    void aDiskThatIsMountedInsideTheMemberIsRefused() {
        Path wal = scene.data.resolve("member/wal");

        Tool.BARE
                .afterMounting("mount --bind " + wal + " " + wal)
                .run(scene.command("--yes"))
                .failed(1, wal + " is a link or a mount point");
    }

    /** Every change that lasts is a rename or a link, and strace has the kernel kill the program just before one. */
    @ParameterizedTest
    @CsvSource({"linkat, 1", "/^rename, 12"})
    void aKillAtAnyStepLosesNeitherTheOldDataNorTheSnapshot(String call, int times) throws IOException {
        for (int nth = 1; nth <= times + 1; nth++) {
            var node = new Scene();
            Path wal = node.withWalDir();
            byte[] snapshot = Files.readAllBytes(node.snapshot);
            String old = Scene.filesIn(node.data.resolve("member"));
            List<Object> command = node.command("--yes", "--wal-dir", wal, "--etcd-version=3.5");

            Result first = Tool.BARE
                    .under(
                            "strace",
                            "-f",
                            "-o/dev/null",
                            "-etrace=" + call,
                            "-einject=" + call + ":signal=KILL:when=" + nth)
                    .run(command);
            if (nth > times) {
                first.succeeded();
            } else {
                first.exited(137);
                node.machine.run(command).succeededCleanly();
            }

            assertThat(node.contents().revision()).isEqualTo(1_000_000_011L);
            assertThat(TestNode.namesIn(wal)).containsExactly(RaftStart.LOG_NAME);
            assertThat(node.snapshot).hasBinaryContent(snapshot);
            assertThat(Scene.filesIn(Trees.entries(node.data.getParent()).get(1).resolve("member")))
                    .isEqualTo(old);
            assertThat(Trees.entries(node.data.getParent()).get(1).resolve("wal/7-7.wal"))
                    .hasContent("old log");
        }
    }

    @Test
    void aDroppedSessionDoesNotStopOneThatHasBegun() {
        scene.underKubeadm("cp1", Scene.URL);
        Tool tool = Tool.BARE
                .under("env", "--default-signal=HUP")
                .with("--etcd-manifest", scene.manifests.resolve("etcd.yaml"), "--endpoints=http://127.0.0.1:1");
        Programs.Running restore;
        try (var _ = Programs.start(Map.of(), List.of("flock", scene.data.resolve("member/snap/db"), "sleep", "600"))) {
            Programs.await("the lock", EtcdDataDir.of(scene.data, Optional.empty())::isInUse);
            restore = tool.start(scene.command("--yes"));
            Programs.await("the wait", () -> restore.errors().contains("for etcd to stop"));
            restore.signal("HUP");
        }

        restore.finish().succeededCleanly();

        assertThat(scene.contents().keys()).isEqualTo(10);
    }

    @Test
    void onAFullDiskAnUndoSaysHowMuchToFreeAndThenWorks() {
        Path disk = Programs.newDirectory();
        String script = """
                mount -t tmpfs -o size=8m none "$1" && cp -a "$2" "$1/etcd" &&
                "$0" restore "$3" --data-dir "$1/etcd" --min-free-space=0 --yes >/dev/null || exit 9
                cat /dev/zero >"$1/filler" 2>/dev/null
                "$0" restore --undo "$1"/etcd-before-* --yes && exit 9
                truncate -s -1M "$1/filler" && "$0" restore --undo "$1"/etcd-before-* --yes && diff -r "$2" "$1/etcd"
                """;

        Programs.run(
                        "unshare",
                        "--user",
                        "--map-root-user",
                        "--mount",
                        "sh",
                        "-c",
                        script,
                        Tool.PROGRAM,
                        disk,
                        scene.data,
                        scene.snapshot)
                .succeeded()
                .said("free 1.0 MiB");
    }

    @Test
    void aSignalSaysHowToGoOn() throws IOException {
        scene.underKubeadm("cp1", Scene.URL);
        Tool tool = Tool.BARE.with(
                "--etcd-manifest", scene.manifests.resolve("etcd.yaml"), "--endpoints=http://127.0.0.1:1");
        Programs.Running restore;
        try (var _ = Programs.start(Map.of(), List.of("flock", scene.data.resolve("member/snap/db"), "sleep", "600"))) {
            Programs.await("the lock", EtcdDataDir.of(scene.data, Optional.empty())::isInUse);
            restore = tool.start(scene.command("--yes"));
            Programs.await("the wait", () -> restore.errors().contains("for etcd to stop"));

            restore.signal("TERM").finish().exited(143).said("The restore is unfinished", "--resume");
        }

        tool.run(scene.command("--yes")).succeededCleanly();
        assertThat(scene.contents().keys()).isEqualTo(10);
        assertThat(TestNode.namesIn(scene.manifests)).hasSize(5);
    }
}
