package io.etcdsnapshot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shell script that starts the packaged program, and the compiler settings that it passes. */
class LauncherTest {
    private static final List<OptionInfo> OPTIONS = CommandTree.whole().options();

    private final Path home = Programs.newDirectory();

    /** Runs the launcher on a runtime that only prints its arguments. */
    private String cacheFor(Object... arguments) {
        Path java = Programs.write(home.resolve("lib/etcd-snapshot/runtime/bin/java"), "#!/bin/sh\necho \"$@\"\n");
        assertThat(java.toFile().setExecutable(true)).isTrue();
        Path launcher =
                Programs.write(home.resolve("bin/etcd-snapshot"), Programs.read(Path.of("packaging/etcd-snapshot")));
        String started = Programs.run("sh", launcher, "--config", home.resolve("config.yaml"), List.of(arguments))
                .succeeded()
                .out();
        assertThat(started).endsWith(Programs.words(arguments).getLast() + "\n");
        return started.replaceFirst("(?s).*?/(\\w+)\\.aot .*", "$1");
    }

    @ParameterizedTest
    @CsvSource({
        "list,local",
        "etcd-snapshot -q ls,local",
        "--name save list,local",
        "--dir /mnt/no-s3 verify save,local",
        "list --s3-bucket b,local",
        "list --s3 --s3=false,local",
        "verify -- --s3,local",
        "list -etcd-s3,full",
        "--s3=1 verify,full",
        "status --s3=false,full",
        "--name list save,full",
        "get latest pods,full",
        "get ./latest pods,local",
        "delete list,full"
    })
    void onlyACommandThatReadsJustTheDiskGetsTheSmallCache(String line, String cache) {
        assertThat(cacheFor(List.of(line.split(" ")))).isEqualTo(cache);
    }

    @Test
    void s3InTheConfigCountsUnlessAFlagTurnsItOff() {
        Programs.write(home.resolve("config.yaml"), "etcd-s3: false\n");
        assertThat(cacheFor("list")).isEqualTo("local");

        Programs.write(home.resolve("config.yaml.d/s3.yaml"), "etcd-s3: true\n");
        assertThat(cacheFor("list")).isEqualTo("full");
        assertThat(cacheFor("list", "--s3=false")).isEqualTo("local");
    }

    @Test
    void itKnowsWhichFlagsOfTheTreeTakeAValue() {
        for (OptionInfo option : OPTIONS) {
            for (String spelling : option.spellings()) {
                List<String> flag = option.isSwitch() ? List.of(spelling) : List.of(spelling, "save");
                assertThat(cacheFor(flag, "list", "--s3=false")).as(spelling).isEqualTo("local");
            }
        }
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
