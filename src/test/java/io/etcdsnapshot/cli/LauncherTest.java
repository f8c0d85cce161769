package io.etcdsnapshot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The shell script that starts the packaged program, and the compiler settings that it passes. */
class LauncherTest {
    private final Path home = Programs.newDirectory();

    /** Runs the launcher on a runtime that only prints its arguments. */
    private List<String> startedFor(String... arguments) {
        Path java = Programs.write(
                home.resolve("lib/etcd-snapshot/runtime/bin/java"), "#!/bin/sh\nprintf '%s\\n' \"$@\"\n");
        assertThat(java.toFile().setExecutable(true)).isTrue();
        Path launcher =
                Programs.write(home.resolve("bin/etcd-snapshot"), Programs.read(Path.of("packaging/etcd-snapshot")));
        return Programs.run("sh", launcher, List.of(arguments))
                .succeeded()
                .out()
                .lines()
                .toList();
    }

    @Test
    void itStartsEveryCommandAlikeAndPassesItsWordsOn() {
        List<String> start = startedFor();
        assertThat(startedFor("journal", "--name", "a b", "*"))
                .containsExactlyElementsOf(Programs.words(start, "journal", "--name", "a b", "*").stream()
                        .map(String::valueOf)
                        .toList());
        assertThat(Programs.read(Path.of("packaging/etcd-snapshot")).lines()).hasSizeLessThanOrEqualTo(50);
    }

    @Test
    void aNewHotLoopGetsTheOptimisingCompiler() {
        Result run = Programs.run(
                Path.of(System.getProperty("java.home"), "bin/java"),
                "@" + Path.of("packaging/jvm.options").toAbsolutePath(),
                "-XX:CompilerDirectivesFile="
                        + Path.of("packaging/compiler.json").toAbsolutePath(),
                "-Xbatch",
                "-Xlog:jit+compilation=debug:stdout",
                "-cp",
                Path.of("target/test-classes").toAbsolutePath(),
                HotLoop.class.getName());

        assertThat(run.succeeded().out())
                .containsPattern(" 4 +\\S+HotLoop::sum")
                .doesNotContainPattern("made not compilable.*HotLoop");
    }

    static final class HotLoop {
        public static void main(String[] arguments) {
            System.out.println(
                    IntStream.range(0, 200_000).mapToLong(HotLoop::sum).sum());
        }

        private static long sum(int seed) {
            long sum = 0;
            for (int i = 0; i < 100; i++) {
                sum += seed ^ i;
            }
            return sum;
        }

        private HotLoop() {}
    }
}
