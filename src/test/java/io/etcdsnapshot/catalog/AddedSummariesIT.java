package io.etcdsnapshot.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** What a command that only reads may write down about a copy. */
class AddedSummariesIT {
    private static final byte[] FULL = new BoltFile().withKeys(200).snapshot();

    @Test
    void aMountedServersDirectoryGetsNoFileThatTheServerWouldList() throws IOException {
        Path snapshots = Files.createDirectories(Programs.newDirectory().resolve("server/db/snapshots"));
        String name = "etcd-snapshot-n1-1700000000";
        Files.write(snapshots.resolve(name), FULL);

        new Machine().run("verify", "--distro=etcd", "--dir", snapshots).succeeded();

        assertThat(snapshots.toFile().list()).containsExactly(name);
        assertThat(snapshots.resolveSibling(".metadata/" + name + ".summary")).exists();
    }

    @Test
    void aWipeIsNotSettledAsGoodWhileTheCopyBeforeItCannotBeRead() throws IOException {
        Path snapshots = Programs.newDirectory();
        Path good = Files.write(
                snapshots.resolve("on-demand-n1-1700000000.zip"), Samples.zipped(FULL, "on-demand-n1-1700000000"));
        Files.write(snapshots.resolve("on-demand-n1-1700000060"), new BoltFile().snapshot());
        var tool = Tool.BARE.with("--distro=etcd", "--node-name=n1", "--dir", snapshots);

        var mode = Files.getPosixFilePermissions(good);
        Files.setPosixFilePermissions(good, Set.of());
        tool.under("unshare", "--user").run("verify").exited(1);
        Files.setPosixFilePermissions(good, mode);

        assertThat(tool.run("verify").exited(1).out()).contains("ok  file://" + good, "SUSPECT");
    }

    @Test
    void howFarTheJournalWentLaterSaysNothingAgainstAnEarlySnapshot() throws IOException {
        var script = new Script().begin(0, "").put(1, "/a", "1").mark(2).seal();
        for (int i = 0; i < 100; i++) {
            script.put(20, "/b", "" + i);
        }
        script.mark(21).seal();
        Path early = script.snapshots.resolve("on-demand-cp1-" + Script.at(10).getEpochSecond());
        Files.write(early, new BoltFile().withKeys(1).snapshot());

        script.run("verify", early.getFileName()).succeeded();
    }
}
