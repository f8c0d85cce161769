package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.cli.Cli;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.os.Host;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** A machine whose {@code /etc} and {@code /var} are the test's own, on which the program runs in this process. */
public final class Machine {
    public final Path root;
    public final Map<String, String> environment;
    private final Path workingDirectory;
    private volatile Duration clockError = Duration.ZERO;

    public Machine() {
        this(Programs.newDirectory(), new HashMap<>());
        write("proc/sys/kernel/hostname", "CP1\n");
        write("proc/sys/kernel/random/boot_id", UUID.randomUUID() + "\n");
    }

    public Machine(Path root, Map<String, String> environment) {
        this(root, root, environment);
    }

    private Machine(Path root, Path workingDirectory, Map<String, String> environment) {
        this.root = root;
        this.workingDirectory = workingDirectory;
        this.environment = environment;
    }

    /** The real root directory, with the working directory and the variables that {@link Programs} gives a process. */
    public static Machine real() {
        return new Machine(Path.of("/"), Programs.SCRATCH, Programs.ENVIRONMENT);
    }

    public record Running(Task<Result> task, ByteArrayOutputStream err) {
        public Running awaitWords(String words) {
            Programs.await(words, () -> err.toString(UTF_8).contains(words));
            return this;
        }

        public Result finish() {
            return task.join();
        }
    }

    public Path write(String path, String text) {
        return Programs.write(root.resolve(path), text);
    }

    /** It goes on from there, also for the commands that are running. */
    public void setClock(Instant time) {
        clockError = Duration.between(Instant.now(), time);
    }

    public void stepClock(Duration by) {
        clockError = clockError.plus(by);
    }

    public Running start(Object... arguments) {
        return launch(new ByteArrayOutputStream(), Optional.empty(), arguments);
    }

    /** Runs at a terminal, where someone types this. */
    public Result runTyping(String answer, Object... arguments) {
        return launch(new ByteArrayOutputStream(), Optional.of(answer), arguments)
                .finish();
    }

    /** Runs with {@code --debug}, and calls back at each message, on the command's own thread. */
    public Result runWatched(Consumer<String> watcher, Object... arguments) {
        var err = new ByteArrayOutputStream() {
            @Override
            public void write(byte[] line) {
                writeBytes(line);
                watcher.accept(new String(line, UTF_8));
            }
        };
        return launch(err, Optional.empty(), List.of(arguments), "--debug").finish();
    }

    /** Stops a command just as it logs some words. */
    public Result interruptAt(String words, Object... arguments) {
        return runWatched(
                        line -> {
                            if (line.contains(words)) {
                                throw Interrupted.now();
                            }
                        },
                        arguments)
                .exited(130);
    }

    private Running launch(ByteArrayOutputStream err, Optional<String> typed, Object... arguments) {
        var out = new ByteArrayOutputStream();
        Clock clock = ((InstantSource) () -> Instant.now().plus(clockError)).withZone(ZoneOffset.UTC);
        var cli = new Cli(
                new Host(environment, root, workingDirectory, workingDirectory.resolve("home"), true, clock),
                new Console(
                        out,
                        err,
                        typed.isPresent(),
                        () -> typed.map(text -> new ByteArrayInputStream(text.getBytes(UTF_8))),
                        clock));
        List<String> words =
                Programs.words(arguments).stream().map(String::valueOf).toList();
        return new Running(Task.start(() -> new Result(cli.run(words), out.toString(UTF_8), err.toString(UTF_8))), err);
    }

    public Result run(Object... arguments) {
        return start(arguments).finish();
    }

    /** One of doctor's findings, as its status and detail. */
    public String finding(String check, Object... flags) {
        return run("doctor", "-o", "json", List.of(flags))
                .json()
                .path("checks")
                .valueStream()
                .filter(finding -> finding.path("check").asText().equals(check))
                .map(finding -> finding.path("status").asText() + ": "
                        + finding.path("detail").asText())
                .findFirst()
                .orElseThrow();
    }
}
