package io.etcdsnapshot.generated;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.cli.Cli;
import io.etcdsnapshot.cli.Command;
import io.etcdsnapshot.cli.option.Manual;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The man pages and completions are committed. {@code scripts/generate} runs this test to rewrite them. */
class GeneratedFilesTest {
    @Test
    void theCommittedFilesAreCurrent() {
        List<Manual> commands = Cli.COMMANDS.stream().map(Command::manual).toList();
        var files = new TreeMap<String, String>(Map.of(
                "completions/etcd-snapshot.bash", Completions.bash(commands),
                "completions/_etcd-snapshot", Completions.zsh(commands),
                "completions/etcd-snapshot.fish", Completions.fish(commands),
                "man/etcd-snapshot.1", ManPages.overview(commands)));
        commands.forEach(command -> files.put("man/etcd-snapshot-" + command.name() + ".1", ManPages.of(command)));
        if (Boolean.getBoolean("generate")) {
            files.forEach((name, text) -> Programs.write(Path.of(name), text));
        }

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
        "etcd-snapshot do,download doctor",
        "etcd-snapshot -c list prune --dr,--dry-run",
        "etcd-snapshot ls --dr,''",
        "etcd-snapshot list --store l,local"
    })
    void bashCompletes(String line, String expected) {
        String script =
                "source $0; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _etcd_snapshot; echo ${COMPREPLY[*]}";
        Path file = Programs.write(
                Programs.newDirectory().resolve("completion"),
                Completions.bash(Cli.COMMANDS.stream().map(Command::manual).toList()));
        assertThat(Programs.run("bash", "-c", script, file, line)
                        .succeeded()
                        .out()
                        .strip())
                .isEqualTo(expected);
    }
}
