package io.etcdsnapshot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.StoresConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What someone at a terminal is told, and offered, who has not got the line right yet. */
class HintsTest {
    private final Machine machine = new Machine();

    private Path directoryWith(String directory, String... names) {
        Stream.of(names).forEach(name -> machine.write(directory + "/" + name, "x"));
        return machine.root.resolve(directory);
    }

    private List<String> suggested(String what, Object... words) {
        Result result = machine.run("__complete", what, List.of(words)).succeeded();
        assertThat(result.err()).isEmpty();
        return result.out().lines().toList();
    }

    @Test
    void saveSaysHowToChooseItsFile() {
        machine.run("save", "foo.db")
                .failed(2, "--dir", "--name", "download latest --to FILE")
                .neverSaid("foo.db");
        machine.run("save", "--s3", "false").failed(2, "--s3=false");
    }

    @Test
    void aBareMachineIsToldThatItsS3FlagsLackOne() {
        machine.run("list", "--s3-bucket", "backups").failed(2, "add --s3, and the bucket alone is enough");
        machine.run("restore", "latest", "--s3-bucket", "backups").failed(2, "add --s3");
        machine.run("list").failed(2, "--dir or --s3");
        machine.run("save", "--s3-bucket", "backups").failed(2, "give etcd's --endpoints");
    }

    @Test
    void aMachineThatOnlyWatchesLeavesItsDiskOut() {
        new StoresConfig()
                .with("nas", "dir: " + directoryWith("share", ".keep"))
                .on(machine);
        machine.run("status").failed(1, "(store nas); check the schedule");
        machine.run("status", "--store=local").failed(1, "snapshots/; this machine has no etcd");
    }

    @Test
    void hiddenFoldersAreNoHintAndNorIsAKeyThatIsNothingLikeTheOneGiven() {
        directoryWith("share/.journal/bases", "r2-n1-1700000000");
        directoryWith("share/.metadata", "daily-n1-1700000000");
        machine.write("etc/etcd-snapshot/config.yaml", "colour: blue\n");

        machine.run("list", "--dir", machine.root.resolve("share"))
                .succeeded()
                .said("colour", "this tool knows no such key")
                .neverSaid("nearest", ".journal", ".metadata");
    }

    @Test
    void anEmptyDirectoryPointsToTheOnesNearItThatHaveSnapshots() {
        Path prod = directoryWith("backups/prod", "daily-n1-1700000000.zip");
        directoryWith("backups/logs", "report-2026-12", ".daily-n1-1700000000.summary");
        Path typo = directoryWith("backups/prd", ".keep");

        machine.run("list", "--dir", typo).succeededCleanly().said("but there are some in " + prod + ". --dir says");
        machine.run("list", "--dir", prod.getParent()).succeededCleanly().said("some in " + prod + ".");
        assertThat(machine.run("list", "--dir", prod).err()).isEmpty();
        assertThat(machine.run("list", "--dir", prod, "--name", "other").err()).isEmpty();
    }

    @Test
    void aTerminalIsToldTheStoreAndAScriptGetsTheServersLine() {
        Path directory = directoryWith("snapshots", "a-n1-1700000000", "b-n1-1700000000");
        machine.runTyping("", "delete", "--dir", directory, "a-n1-1700000000").said("deleted. (store local)\n");
        machine.run("delete", "--dir", directory, "b-n1-1700000000").said("deleted.\"\n");
    }

    @Test
    void theOverviewGroupsTheCommandsAndFitsATerminal() {
        String overview = machine.run().succeeded().out();
        assertThat(overview)
                .containsSubsequence(
                        "\nBack up:\n  save ", "\nCheck:\n  status ", "\nLook inside:\n", "\nBring back:\n  recover ");
        assertThat(overview.lines()).allMatch(line -> line.length() <= 80);
    }

    @Test
    void eachOperandIsOfferedWhatItTakes() {
        Path share = directoryWith("share", "b-n1-1700000060.zst", "$(reboot)-1700000000", "-rf-1700000000");
        new StoresConfig()
                .with("nas", "dir: " + share)
                .with("gone", "dir: /absent")
                .on(machine);
        List<Object> dir =
                List.of("--dir", directoryWith("snapshots", "a-n1-1700000000"), "--log", machine.root.resolve("log"));

        assertThat(suggested("operand", dir, "restore"))
                .containsExactly("latest", "b-n1-1700000060.zst", "a-n1-1700000000");
        assertThat(suggested("operand", dir, "restore", "latest")).isEmpty();
        assertThat(suggested("operand", dir, "delete", "--store=local", "other"))
                .containsExactly("a-n1-1700000000");
        assertThat(suggested("operand", dir, "diff", "latest")).startsWith("latest", "live");
        assertThat(suggested("operand", dir, "get", "latest")).contains("secrets", "deployments");
        assertThat(suggested("operand", dir, "get", "latest", "pods")).isEmpty();
        assertThat(suggested("store", dir, "list", "--store")).containsExactly("local", "s3", "nas", "gone");
        assertThat(machine.root.resolve("log")).doesNotExist();
    }

    @Test
    void aBrokenLineOrConfigIsOfferedWhatNeedsNeither() {
        assertThat(suggested("operand", "verify", "--no-such-flag")).isEmpty();
        assertThat(suggested("operand", "verify", "--config", "absent.yaml")).containsExactly("latest");
    }
}
