package io.etcdsnapshot.os;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Interrupted;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Other programs on this machine, in containers or not. */
public final class Processes {
    private static final Duration POLL = Duration.ofMillis(50);

    /** Those whose command line passes a test. The JDK would cut a long one short. */
    public static List<ProcessHandle> running(Predicate<List<String>> test) {
        return ProcessHandle.allProcesses()
                .filter(process -> wordsOf(process).filter(test).isPresent())
                .toList();
    }

    /** Asks them to, and kills those that have not ended in time. */
    public static void end(List<ProcessHandle> processes, Duration grace) {
        processes.forEach(ProcessHandle::destroy);
        long start = System.nanoTime();
        while (System.nanoTime() - start < grace.toNanos()
                && processes.stream().anyMatch(process -> wordsOf(process).isPresent())) {
            Interrupted.sleep(POLL);
        }
        processes.forEach(ProcessHandle::destroyForcibly);
    }

    /** Empty once it has ended. */
    private static Optional<List<String>> wordsOf(ProcessHandle process) {
        try {
            String line =
                    new String(Files.readAllBytes(Path.of("/proc", Long.toString(process.pid()), "cmdline")), UTF_8);
            return line.isEmpty() ? Optional.empty() : Optional.of(List.of(line.split("\0")));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** A shell at a terminal ignores SIGTERM, but ends on this, and passes it on to its jobs. */
    public static void hangUp(ProcessHandle process) {
        if (process.isAlive()) {
            Libc.kill(process.pid(), Terminal.SIGHUP);
        }
    }

    private Processes() {}
}
