package io.etcdsnapshot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.cli.manual.Completions;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The man pages and completions are committed, so that a build needs no step to make them. */
class GeneratedFilesTest {
    @Test
    void theCommittedFilesAreCurrent() {
        SortedMap<String, String> files = GeneratedFiles.all();

        assertThat(Stream.of("completions", "man")
                        .flatMap(directory ->
                                TestNode.namesIn(Path.of(directory)).stream().map(name -> directory + "/" + name)))
                .containsExactlyElementsOf(files.keySet());
        files.forEach((name, text) -> assertThat(Programs.read(Path.of(name)))
                .as("%s is stale; run scripts/generate", name)
                .isEqualTo(text));
    }

    @ParameterizedTest
    @CsvSource({
        "etcd-snapshot do,doctor download",
        "etcd-snapshot -c list prune --dr,--dry-run",
        "etcd-snapshot ls --dr,''",
        "etcd-snapshot ls --endp,''",
        "etcd-snapshot save --endp,--endpoints",
        "etcd-snapshot list -o y,yaml"
    })
    void bashCompletes(String line, String expected) {
        String script =
                "source $0; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _etcd_snapshot; echo ${COMPREPLY[*]}";
        Path file = Programs.write(
                Programs.newDirectory().resolve("completion"),
                Completions.bash(CommandTree.whole().manual()));
        assertThat(Programs.run("bash", "-c", script, file, line)
                        .succeeded()
                        .out()
                        .strip())
                .isEqualTo(expected);
    }
}
