package io.etcdsnapshot.os;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Another program, with its arguments and all of its environment. Either may hold a secret. */
public record Program(List<String> words, Map<String, String> environment) {
    /** How it ended, and what it wrote to stdout and stderr. */
    public record Ending(int code, String output) {
        public String lastLine() {
            return output.strip().lines().reduce("", (_, line) -> line);
        }
    }

    /** Looks on the PATH, and then where cron's and sudo's short ones leave off. */
    public static Optional<Path> find(String name, Host host) {
        return Stream.concat(
                        host.variable("PATH").stream()
                                .flatMap(path -> Stream.of(path.split(":")))
                                .filter(directory -> directory.startsWith("/"))
                                .map(Path::of),
                        Stream.of("/usr/local/bin", "/usr/bin", "/bin").map(host::system))
                .map(directory -> directory.resolve(name))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    /** Runs one that has little to say. */
    public Ending run(Duration limit) {
        Process process = start(builder());
        try (Task<byte[]> output = Task.start(() -> outputOf(process))) {
            int code = await(process, limit);
            // A daemon that it started may keep the pipe open.
            return new Ending(
                    code, new String(output.join(Duration.ofSeconds(2)).orElse(new byte[0]), UTF_8));
        }
    }

    /** Starts one in a directory. It writes to a file, so it is not harmed if we die. */
    public Process start(Path directory, Path log) {
        return start(
                builder().directory(directory.toFile()).redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile())));
    }

    /** With more arguments and variables. */
    public Program and(List<String> arguments, Map<String, String> variables) {
        var all = new HashMap<>(environment);
        all.putAll(variables);
        return new Program(Stream.concat(words.stream(), arguments.stream()).toList(), all);
    }

    /** Gives it our own streams for as long as it runs, and returns its exit code. If we are interrupted, it is asked to end, and soon killed. */
    public int runInForeground(Path directory, Consumer<ProcessHandle> askToEnd) {
        Process process = start(builder().redirectErrorStream(false).inheritIO().directory(directory.toFile()));
        // Only now, since it would inherit this.
        Terminal.leaveKeysToChild();
        try {
            return process.waitFor();
        } catch (InterruptedException e) {
            // They cannot be found once it has gone.
            List<ProcessHandle> descendants = process.descendants().toList();
            askToEnd.accept(process.toHandle());
            process.onExit().completeOnTimeout(process, 3, TimeUnit.SECONDS).join();
            kill(process);
            descendants.forEach(ProcessHandle::destroy);
            throw Interrupted.now();
        }
    }

    /** Its exit code. It is killed if it outlasts the limit, or if we are interrupted. */
    public int await(Process process, Duration limit) {
        try {
            process.getOutputStream().close();
            if (process.waitFor(limit)) {
                return process.exitValue();
            }
            throw Failure.of("it did not end within " + limit.toSeconds() + " seconds");
        } catch (InterruptedException e) {
            throw Interrupted.now();
        } catch (IOException e) {
            throw Failure.cannot("run", words.getFirst(), e);
        } finally {
            if (process.isAlive()) {
                kill(process);
            }
        }
    }

    /** With all that it has started. */
    public static void kill(Process process) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly().onExit().join();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    private ProcessBuilder builder() {
        var builder = new ProcessBuilder(words).redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().putAll(environment);
        return builder;
    }

    private Process start(ProcessBuilder builder) {
        try {
            return builder.start();
        } catch (IOException e) {
            throw Failure.cannot("run", words.getFirst(), e);
        }
    }

    private byte[] outputOf(Process process) {
        try {
            return process.getInputStream().readNBytes(SmallFiles.LIMIT);
        } catch (IOException e) {
            throw Failure.cannot("read the output of", words.getFirst(), e);
        }
    }

    @Override
    public String toString() {
        return words.getFirst();
    }
}
