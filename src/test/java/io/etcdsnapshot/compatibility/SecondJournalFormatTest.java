package io.etcdsnapshot.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.journal.Script;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.StoresConfig;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A journal in its second format after SIGKILL, with both kinds of roll, an index, and a clock that was 3 s ahead for a while. These files never change. */
class SecondJournalFormatTest {
    private final Path fixtures = Programs.copyOf(Path.of("src/test/resources/journal-2"));
    private final Machine machine = new StoresConfig()
            .with("offsite", "dir: " + fixtures.resolve("store"))
            .on(new Machine());

    private Result run(Object... arguments) {
        machine.environment.put("TMPDIR", Programs.newDirectory().toString());
        machine.setClock(Instant.parse("2027-01-01T00:00:00Z"));
        return machine.run(
                "--journal-dir",
                fixtures.resolve("node"),
                "--identity",
                Path.of("src/test/resources/encrypted-1/identity.txt").toAbsolutePath(),
                List.of(arguments));
    }

    /** The hashes are what etcd answered at the time. */
    @ParameterizedTest
    @CsvSource({"local,3,3182517848", "offsite,4,2989822359", "local,63,3147574798", "offsite,63,3147574798"})
    void itsRevisionsAreStillBuilt(String store, long revision, long hash) {
        run("download", "latest", "--store", store, "--at-revision", revision, "--to=moment")
                .succeeded();

        assertThat(run("verify", "./moment", "-o=json")
                        .succeeded()
                        .json()
                        .at("/copies/0/hashKV")
                        .asLong())
                .isEqualTo(hash);
    }

    @Test
    void itsTimesItsStepsAndItsIndexAreStillKnown() {
        run("get", "latest", "/k", "--store=offsite", "--at=2026-12-31T18:49:54.294Z")
                .succeededCleanly()
                .said("Using revision 3 ");
        assertThat(run("verify").succeeded().out().lines()).hasSize(4).allMatch(line -> line.startsWith("ok "));

        // Only the index now tells whose the bases are.
        Script.files(fixtures.resolve("store"), "*.summary")
                .forEach(summary -> Programs.run("rm", summary).succeeded());
        assertThat(run("status", "--store=offsite", "-o=json")
                        .json()
                        .path("journal")
                        .findValuesAsText("kind"))
                .containsExactly("exact", "late", "exact");
    }
}
