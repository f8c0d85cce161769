package io.etcdsnapshot.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The launcher and its JVM options, on a real JVM under {@code ulimit}. */
class ResourceLimitsTest {
    private final Path home = Programs.newDirectory();
    private final Path workingDirectory = Programs.newDirectory();

    @BeforeEach
    void install() throws IOException {
        Path lib = Files.createDirectories(home.resolve("lib/etcd-snapshot"));
        Files.createSymbolicLink(lib.resolve("runtime"), Path.of(System.getProperty("java.home")));
        Files.copy(Path.of("packaging/jvm.options"), lib.resolve("jvm.options"));
        Files.copy(Path.of("packaging/compiler.json"), lib.resolve("compiler.json"));
        Programs.write(home.resolve("bin/etcd-snapshot"), Programs.read(Path.of("packaging/etcd-snapshot")));
    }

    /** The JVM starts in full, and then prints its version in place of running the program. */
    private Result startUnder(String limit, String javaOptions, String... arguments) {
        return Programs.run(
                "env",
                "--chdir=" + workingDirectory,
                "ETCD_SNAPSHOT_JAVA_OPTIONS=" + javaOptions + " --version",
                "prlimit",
                limit,
                "sh",
                home.resolve("bin/etcd-snapshot"),
                List.of(arguments));
    }

    @ParameterizedTest
    @ValueSource(strings = {"2048000000", "unlimited"})
    void withEnoughAddressSpaceItStartsInSilence(String addressSpace) {
        Result run = startUnder("--as=" + addressSpace, "", "save").succeeded();

        assertThat(run.out()).startsWith("openjdk");
        assertThat(run.err()).isEmpty();
    }

    @Test
    void withTooLittleItSaysSo() {
        startUnder("--as=1000000000", "").exited(1).said("Could not reserve enough space");

        assertThat(workingDirectory).isEmptyDirectory();
    }

    @Test
    void aLowLimitOnProcessesLetsTheJvmSpeak() {
        // The kernel does not hold root to this limit, so an impossible heap stands in for the thread that fails.
        startUnder("--nproc=1000", "-Xms2g").exited(1).said("Initial heap size");
    }

    @Test
    void aCrashLeavesNoFile() {
        Result run = startUnder("--core=0", "-XX:AbortVMOnException=java.lang.Error -Djava.security.manager=allow");

        assertThat(run.exited(1).out()).contains("A fatal error has been detected");
        assertThat(workingDirectory).isEmptyDirectory();
    }
}
