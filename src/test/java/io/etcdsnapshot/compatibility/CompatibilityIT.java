package io.etcdsnapshot.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.ApiServer;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import io.etcdsnapshot.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** What a release stored still opens, and what it printed is still printed. The fixtures are that release's own work. */
@ParameterizedClass
@CsvSource({"format-1,40", "format-2,44", "format-3,44"})
class CompatibilityIT {
    private final Path fixtures;
    private final int commandLines;

    @AutoClose
    private final Installation installation = new Installation();

    private final Tool tool = installation.tool();

    CompatibilityIT(String format, int commandLines) {
        this.fixtures = Path.of("src/test/resources", format).toAbsolutePath();
        this.commandLines = commandLines;
    }

    @BeforeEach
    void putBackWhatTheReleaseStored() throws IOException {
        installation.loadFrom(fixtures);
    }

    @Test
    void eachCommandPrintsWhatTheReleasePrinted() {
        List<Transcript.Entry> released =
                Transcript.read(fixtures.resolve("stdout.txt")).entries();
        assertThat(released).hasSize(commandLines);

        List<Transcript.Entry> printed =
                Replay.of(fixtures.resolve("stdout.txt"), tool).entries();

        assertThat(printed).hasSameSizeAs(released);
        for (int i = 0; i < released.size(); i++) {
            assertThat(printed.get(i).withoutKeysAddedSince(released.get(i))).isEqualTo(released.get(i));
        }
    }

    @Test
    void everyCopyRestores() {
        List<String> locations = tool.run("list", "-o", "json").json().findValuesAsText("location");
        assertThat(locations).hasSize(5);

        for (String location : locations) {
            Path file = Programs.newDirectory().resolve("db");
            tool.run("download", location, "--to", file).succeededCleanly();
            assertThat(EtcdServer.keysRestoredFrom(file)).isEqualTo("/registry/greeting\nwritten by a release\n");
        }
    }

    @Test
    void theRecordsNeedNoChangeAndWouldBeWrittenTheSameAgain() {
        ApiServer api = installation.api;
        Supplier<List<Object>> content = () -> List.of(
                api.records("/metadata/name"),
                api.get(ApiServer.CRD).findValues("spec"),
                api.get(ApiServer.CRD).findValues("status"),
                api.entries("k3s"));
        List<Object> released = content.get();
        assertThat(api.writesDuring(() -> tool.run("reconcile").succeededCleanly()))
                .isEmpty();

        api.kubectl("delete", ApiServer.CRD, "--all").succeeded();
        api.kubectl("delete", "configmap", "k3s-etcd-snapshots").succeeded();
        tool.run("reconcile").succeededCleanly();

        assertThat(content.get()).isEqualTo(released);
    }

    /** These snapshots hold no bootstrap key, so only the marks and the headers can tell the token. */
    @Test
    void theTokenMarksAreRead() {
        assertThat(tool.run("verify", "--etcd-token=rotated").succeeded().lines("warning"))
                .hasSize(5)
                .allMatch(line -> line.contains("another server token (hash " + TestNode.TOKEN_HASH));
    }

    @Test
    void theUploadThatANoteNamesIsAborted() throws IOException {
        Path note = installation.node.sidecar(
                TestNode.namesIn(fixtures.resolve("sidecars")).getFirst());
        String id = Json.parse(Files.readAllBytes(note)).path("uploadId").asText();

        tool.run("delete", "absent").succeeded();

        assertThat(installation.proxy.requests())
                .filteredOn(request -> request.method().equals("DELETE"))
                .map(request -> request.uri().getQuery())
                .containsExactly("uploadId=" + id);
        assertThat(note).doesNotExist();
    }

    /**
     * Runs the lines of a transcript in one JVM. They need the installation's mount namespace, which the test's own JVM
     * cannot enter, so this one starts there, on the built program's runtime and jar.
     */
    static final class Replay {
        static Transcript of(Path transcript, Tool tool) {
            Path lib = Path.of("target/dist/lib/etcd-snapshot").toAbsolutePath();
            Path result = Programs.newDirectory().resolve("stdout.txt");
            Programs.run(
                            tool.launcher(),
                            List.of("env", "--chdir", Path.of("").toAbsolutePath()),
                            lib.resolve("runtime/bin/java"),
                            "@" + lib.resolve("jvm.options"),
                            "-XX:AOTCache=" + lib.resolve("etcd-snapshot.aot"),
                            "-XX:TieredStopAtLevel=1",
                            "-Djava.library.path=" + lib.resolve("native"),
                            "-Dprogram=" + Tool.PROGRAM,
                            List.of(
                                    "-cp",
                                    lib.resolve("etcd-snapshot.jar") + ":" + System.getProperty("java.class.path")),
                            Replay.class.getName(),
                            List.of(transcript, result, tool.flags()))
                    .succeeded();
            return Transcript.read(result);
        }

        /** Takes the transcript, the file for the new one, and the flags that every line gets. */
        public static void main(String[] arguments) {
            Tool tool = Tool.BARE.inProcess().with(List.of(arguments).subList(2, arguments.length));
            var entries = new ArrayList<Transcript.Entry>();
            for (Transcript.Entry entry : Transcript.read(Path.of(arguments[0])).entries()) {
                // Each line was recorded with this directory empty.
                Programs.run("mount", "-t", "tmpfs", "none", "/var/lib/downloads")
                        .succeeded();
                entries.add(Transcript.Entry.run(tool, entry.line()));
            }
            new Transcript(entries).write(Path.of(arguments[1]));
        }

        private Replay() {}
    }
}
