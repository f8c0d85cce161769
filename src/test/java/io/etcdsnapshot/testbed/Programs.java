package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.base.Interrupted;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Runs other programs, with an environment that leads nowhere but to loopback. */
public final class Programs {
    private static final Duration PATIENCE = Duration.ofMinutes(3);
    /** Two JVMs run the tests side by side. One takes the odd ports, and the other the even. */
    private static final AtomicInteger PORTS = new AtomicInteger(
            10_000 + (int) (ProcessHandle.current().pid() % 10) * 2000 + Integer.getInteger("fork", 0));

    /** Holds what outlives a single test, and goes when the JVM does. */
    public static final Path SCRATCH = scratch();

    static final Map<String, String> ENVIRONMENT = Map.of(
            "PATH",
            System.getenv("PATH"),
            "HOME",
            SCRATCH.toString(),
            "TZ",
            "UTC",
            "AWS_EC2_METADATA_DISABLED",
            "true");

    public static Running start(Map<String, String> environment, List<?> command) {
        return unchecked(() -> {
            Path out = Files.createTempFile(SCRATCH, "out", "");
            Path err = Files.createTempFile(SCRATCH, "err", "");
            var builder = new ProcessBuilder(
                            command.stream().map(String::valueOf).toList())
                    .directory(SCRATCH.toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile());
            builder.environment().clear();
            builder.environment().putAll(ENVIRONMENT);
            builder.environment().putAll(environment);
            return new Running(builder.start(), out, err);
        });
    }

    public static Result run(Object... command) {
        return start(Map.of(), words(command)).finish();
    }

    /** Flattens collections among the words. */
    public static List<Object> words(Object... words) {
        return Stream.of(words)
                .<Object>flatMap(word ->
                        word instanceof Collection<?> several ? words(several.toArray()).stream() : Stream.of(word))
                .toList();
    }

    public record Running(Process process, Path out, Path err) implements AutoCloseable {
        public Result finish() {
            return finish("");
        }

        public Result finish(String input) {
            return unchecked(() -> {
                try (OutputStream stdin = process.getOutputStream()) {
                    stdin.write(input.getBytes(UTF_8));
                }
                if (!process.waitFor(PATIENCE)) {
                    close();
                    throw new AssertionError("still running after " + PATIENCE + ":\n" + errors());
                }
                return new Result(process.exitValue(), read(out), errors());
            });
        }

        public String errors() {
            return read(err);
        }

        public Running signal(String name) {
            run("sh", "-c", "kill -" + name + " " + process.pid()).succeeded();
            return this;
        }

        @Override
        public void close() {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
    }

    /** A loopback port below the range from which the kernel picks clients' ports. */
    public static int freePort() {
        while (true) {
            try (var socket = new ServerSocket(PORTS.addAndGet(2), 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException _) {
                // Taken; try the next.
            }
        }
    }

    public static void await(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() - deadline).as("waiting for " + what).isNegative();
            Interrupted.sleep(Duration.ofMillis(30));
        }
    }

    /** Waits for a server, and fails with its log if it dies instead. */
    public static void awaitServer(Running server, BooleanSupplier ready) {
        await("a server to start", () -> {
            assertThat(server.process().isAlive()).as(server::errors).isTrue();
            return ready.getAsBoolean();
        });
    }

    public static Path newDirectory() {
        return unchecked(() -> Files.createTempDirectory(SCRATCH, "d"));
    }

    /** For fixtures, since even a command that reads may add to a summary. */
    public static Path copyOf(Path directory) {
        Path copy = newDirectory();
        run("cp", "--recursive", directory.toAbsolutePath() + "/.", copy).succeeded();
        return copy;
    }

    public static String read(Path file) {
        return unchecked(() -> new String(Files.readAllBytes(file), UTF_8));
    }

    public static Path write(Path file, String text) {
        return write(file, text.getBytes(UTF_8));
    }

    public static Path write(Path file, byte[] content) {
        return unchecked(
                () -> Files.write(Files.createDirectories(file.getParent()).resolve(file.getFileName()), content));
    }

    public static <T> T unchecked(Callable<T> work) {
        try {
            return work.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private static Path scratch() {
        Path directory = unchecked(() -> Files.createTempDirectory("etcd-snapshot-test"));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            ProcessHandle.current()
                    .descendants()
                    .peek(ProcessHandle::destroyForcibly)
                    .toList()
                    .forEach(child -> child.onExit().join());
            var _ = unchecked(() -> new ProcessBuilder("rm", "-rf", directory.toString())
                    .start()
                    .waitFor());
        }));
        return directory;
    }

    private Programs() {}
}
