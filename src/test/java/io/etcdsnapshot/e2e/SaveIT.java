package io.etcdsnapshot.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Relay;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SaveIT {
    private final EtcdServer etcd = EtcdServer.small();
    private final TestNode node = TestNode.of(etcd);

    @Test
    @Tag(EtcdServer.EVERY_VERSION)
    void aPlainSnapshotIsPrivateAndRestores() throws IOException {
        Result result = node.tool().run("save").succeededCleanly();

        assertThat(result.out()).isEmpty();
        assertThat(result.saved()).matches("on-demand-n1-\\d{10}");
        assertThat(node.files()).containsExactly(result.saved());
        Path file = node.snapshots.resolve(result.saved());
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(node.snapshots)))
                .isEqualTo("rwx------");
        assertThat(EtcdServer.keysRestoredFrom(file)).isEqualTo(etcd.keys());
    }

    @Test
    @Tag(EtcdServer.EVERY_VERSION)
    void aZipHasOneBareEntryThatRestores() {
        TestNode large = TestNode.of(EtcdServer.large());
        String name = large.tool().save("--snapshot-compress", "--name", "nightly");
        Path zip = large.snapshots.resolve(name);
        String entry = name.replace(".zip", "");

        assertThat(large.files()).containsExactly(name);
        assertThat(Programs.run("unzip", "-Z", zip).succeeded().out())
                .contains("number of entries: 1")
                .containsPattern("-rw-------.* unx .* def. .* " + entry + "\n");
        Path unpacked = Programs.newDirectory();
        Programs.run("unzip", zip, "-d", unpacked).succeeded();
        assertThat(unpacked.resolve(entry).toFile().lastModified() / 1000)
                .isEqualTo(Long.parseLong(entry.replace("nightly-n1-", "")));
        assertThat(EtcdServer.keysRestoredFrom(unpacked.resolve(entry)))
                .isEqualTo(EtcdServer.large().keys());
    }

    @Test
    void theFileIsSyncedThenNamedThenItsDirectorySynced() {
        Path trace = Programs.newDirectory().resolve("trace");
        Programs.write(node.snapshots.resolve("notes"), "");
        node.tool()
                .under("strace", "-f", "--seccomp-bpf", "-y", "-e", "trace=fsync,linkat", "-o", trace)
                .save();

        assertThat(Programs.read(trace))
                .containsPattern("(?s)fsync\\(\\d+<" + node.snapshots + "/#.*linkat\\(.*on-demand-n1.*fsync\\(\\d+<"
                        + node.snapshots + ">");
    }

    @Test
    void savesAtOnceAndBackToBackEachGetTheirOwnFile() {
        List<Programs.Running> atOnce =
                Stream.generate(() -> node.tool().start("save")).limit(5).toList();
        var names = new ArrayList<>(
                atOnce.stream().map(run -> run.finish().succeeded().saved()).toList());
        IntStream.range(0, 5).forEach(_ -> names.add(node.tool().inProcess().save()));

        assertThat(node.files()).hasSize(10).containsExactlyInAnyOrderElementsOf(names);
        assertThat(node.tool()
                        .inProcess()
                        .run("verify")
                        .succeededCleanly()
                        .out()
                        .lines())
                .hasSize(10);
    }

    @Test
    void aNameThatTheServerTakesMidStreamIsLeftToIt() throws IOException {
        try (var relay = new Relay(EtcdServer.large().port()).holdingAfter(1 << 20)) {
            Programs.Running save = node.listeningOn(relay.url()).tool().start("save");
            Programs.await("the save to begin", () -> save.errors().contains("Saving etcd snapshot"));
            Path contested = Programs.write(
                    Path.of(save.errors().replaceFirst("(?s).*snapshot to (\\S+) .*", "$1")), "the server's");
            relay.release();

            assertThat(save.finish().succeeded().saved())
                    .isNotEqualTo(contested.getFileName().toString());
            assertThat(contested).hasContent("the server's");
        }
    }

    @Test
    void saveRemovesNothingUnlessAskedTo() {
        List<String> old = Samples.names("on-demand-n1", 3);
        Tool tool = node.holding(old)
                .configured("etcd-snapshot-retention: 2")
                .tool()
                .inProcess();
        String first = tool.save();
        assertThat(node.files()).hasSize(4);

        String second = tool.save("--prune");
        assertThat(node.files()).containsExactly(first, second);
    }

    @Test
    void aFastClockElsewhereDoesNotCostTheNewSnapshot() {
        String earlier = node.tool().inProcess().save();
        Programs.unchecked(() -> Files.move(
                node.snapshots.resolve(earlier),
                node.snapshots.resolve(
                        "on-demand-n2-" + Instant.now().plusSeconds(1800).getEpochSecond())));
        String name = node.tool().inProcess().save("--prune", "--snapshot-retention", "1");
        assertThat(node.files()).hasSize(2).contains(name);
    }

    @Test
    void quietPrintsOnlyTheResult() {
        Result result = node.tool()
                .run("etcd-snapshot", "-quiet", "save", "-o", "json", "--name", "größe \"x\"")
                .succeeded();

        assertThat(result.err()).isEmpty();
        assertThat(result.json().at("/saved/0/name").asText()).startsWith("größe \"x\"-n1-");
        assertThat(result.json().at("/saved/0/size").asLong() % 512).isEqualTo(32);
        assertThat(node.tool().run("list").out()).contains("größe \"x\"-n1-");
    }

    @Test
    void aTerminalGetsSentencesAndAProgressBar() {
        String command = Tool.PROGRAM + " save --config " + TestNode.of(EtcdServer.large()).config;
        String screen = Programs.run("script", "--quiet", "--return", "--command", command, "/dev/null")
                .succeeded()
                .out();

        assertThat(screen)
                .containsPattern("Saving \\[[= ]+] \\d+%")
                .containsPattern("Snapshot on-demand-n1-\\d+ saved\\.")
                .doesNotContain("level=");
    }
}
