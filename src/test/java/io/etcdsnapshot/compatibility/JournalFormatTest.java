package io.etcdsnapshot.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.StoresConfig;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A journal as its first release left it after SIGKILL, on the node and in an encrypted store. These files never change. */
class JournalFormatTest {
    private final Path fixtures = Programs.copyOf(Path.of("src/test/resources/journal-1"));
    private static final Path IDENTITY =
            Path.of("src/test/resources/encrypted-1/identity.txt").toAbsolutePath();

    private final Machine machine = new StoresConfig()
            .with("offsite", "dir: " + fixtures.resolve("store"))
            .on(new Machine());

    private Result run(Object... arguments) {
        machine.environment.put("TMPDIR", Programs.newDirectory().toString());
        return machine.run("--journal-dir", fixtures.resolve("node"), "--identity", IDENTITY, List.of(arguments));
    }

    /** The hashes are what etcd answered at the time. The last revision is only in the tail. */
    @ParameterizedTest
    @CsvSource({"local,4,3754830059", "offsite,4,3754830059", "offsite,5,3186293239", "local,8,1760344549"})
    void itsRevisionsAreStillBuilt(String store, long revision, long hash) {
        assertBuilt(store, revision, hash);
    }

    private void assertBuilt(String store, long revision, long hash) {
        Path moment = Programs.newDirectory().resolve("moment");
        run("download", "latest", "--store", store, "--at-revision", revision, "--to", moment)
                .succeeded();

        assertThat(run("verify", moment, "-o=json")
                        .succeeded()
                        .json()
                        .at("/copies/0/hashKV")
                        .asLong())
                .isEqualTo(hash);
    }

    @Test
    void rolledUpOnTheNodeAndInTheStoreItGivesTheSame() {
        List<Object> flags =
                List.of("--distro=etcd", "--node-name=server-1", "--keep=9000d", "--dir", Programs.newDirectory());
        JsonNode before = run("status", "-o=json").json().findPath("spans");

        try (Task<Result> _ = machine.start(
                        "journal",
                        "--journal-dir",
                        fixtures.resolve("node"),
                        flags,
                        "--endpoints=127.0.0.1:" + Programs.freePort())
                .task()) {
            Programs.await(
                    "the roll-up",
                    () -> Stream.of("node", "store/.journal")
                            .allMatch(folder -> Script.files(fixtures.resolve(folder), "0000000").stream()
                                    .allMatch(file -> file.toString().contains("eed5a9b3"))));
        }

        assertThat(Script.files(fixtures.resolve("store/.journal/rolls"), "")).hasSize(4);
        assertThat(run("status", "-o=json").json().findPath("spans")).isEqualTo(before);
        assertBuilt("local", 4, 3754830059L);
        assertBuilt("offsite", 5, 3186293239L);
        run("verify").succeeded();
    }

    @Test
    void itsTimesItsSpansAndItsGapAreStillKnown() {
        run("get", "latest", "/leased", "--at=2026-12-30T06:08:13.666Z")
                .succeededCleanly()
                .said("Using revision 3 ");

        assertThat(run("status", "--store=offsite", "-o=json")
                        .json()
                        .path("journal")
                        .findValuesAsText("kind"))
                .containsExactly("exact", "late", "exact", "gap", "exact");
        assertThat(run("verify").succeeded().out().lines()).hasSize(6).allMatch(line -> line.startsWith("ok "));
    }
}
