package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.FuseShare;
import io.etcdsnapshot.testbed.JournalNode;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.StoresConfig;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A share that hangs costs its own copy and nothing else. Each command here has to exit while the share still hangs. */
class HungSharesIT {
    private static final String ANY_CALL = "%file,getdents64";

    private final Path behind = Programs.newDirectory();
    private final Path mounted = Programs.newDirectory();
    private final StoresConfig stores = new StoresConfig().with("nas", "dir: " + mounted, "keep-last: 1");

    @AutoClose
    private final FuseShare share = new FuseShare(behind, mounted);

    private Tool toolOf(TestNode node) {
        return share.around(node.configured(stores.toString()).tool());
    }

    /** Only while the share hangs, since a busy machine may take that long to start the helper. */
    private static Path impatient(Path config, String limit) {
        return Programs.write(Path.of(config + ".d/limit.yaml"), "stores: {nas: {link-timeout: " + limit + "}}\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "%%stat",
                "/^open",
                "getdents64",
                "pread64",
                "/statfs",
                "pwrite64",
                "fsync,fdatasync",
                "/^link",
                "/^unlink"
            })
    void aSaveEndsAndTheNextMakesItsLocalCopy(String calls) {
        TestNode node = TestNode.of(EtcdServer.small());
        Tool tool = toolOf(node);
        String first = tool.save("--prune");
        share.hangAt(calls);
        impatient(node.config, "2s");

        tool.run("save", "--prune").failed(3, "store nas", "gave no answer", "raise link-timeout");
        tool.run("save", "--wait=0s", "--store", "local").succeeded();

        assertThat(node.files()).hasSize(3);
        assertThat(behind.resolve(first + ".zst")).exists();
    }

    @Test
    void aShareThatStopsInMidWriteIsUsedAgainWhenItIsBack() throws IOException {
        TestNode node = TestNode.of(EtcdServer.small());
        Tool tool = toolOf(node);
        tool.save();
        node.listeningOn(EtcdServer.large().url());
        share.hangAt("pwrite64");
        Path limit = impatient(node.config, "3s");

        tool.run("save", "--name", "large").failed(3, "store nas", "gave no answer");
        share.resume();
        Files.delete(limit);
        tool.run("upload").succeeded();

        tool.run("verify", "--store", "nas").succeeded();
        assertThat(TestNode.namesButSummariesIn(behind)).hasSize(2).noneMatch(name -> name.startsWith("."));
    }

    @Test
    void everyOtherCommandEndsToo() {
        TestNode node = TestNode.of(EtcdServer.small());
        Tool tool = toolOf(node);
        String name = tool.save();
        share.hangAt(ANY_CALL);
        impatient(node.config, "2s");

        List<String> commands = List.of(
                "list",
                "status",
                "verify",
                "doctor",
                "prune",
                "upload",
                "delete absent",
                "inspect " + name + " --store nas");
        assertThat(Task.map(commands, 2, command -> tool.run(List.of(command.split(" ")))))
                .hasSize(8)
                .allMatch(result -> result.exit() != 0 && (result.out() + result.err()).contains("gave no answer"));
    }

    @Test
    void aJournalThatStartsMeanwhileUsesItWhenItIsBack() {
        try (var etcd = EtcdServer.start("a").withKeys();
                var node = new JournalNode("n1", etcd.flags(), stores)) {
            share.hangAt(ANY_CALL);
            impatient(node.config, "2s");
            try (Programs.Running journal = share.around(node.tool()).start("journal")) {
                Programs.await(
                        "a failure",
                        () -> journal.errors().contains("Following etcd")
                                && journal.errors().contains("gave no answer"));
                share.resume();

                Programs.await(
                        "a base",
                        () -> TestNode.namesButSummariesIn(behind.resolve(".journal/bases")).stream()
                                .anyMatch(name -> name.endsWith(".zst")));
                assertThat(TestNode.namesIn(mounted)).isEmpty();
            }
        }
    }
}
