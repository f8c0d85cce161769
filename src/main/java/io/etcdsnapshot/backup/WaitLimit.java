package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.DirectoryLock;
import io.etcdsnapshot.text.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** The time that {@code --wait} allows, shared by everything that one command waits for. */
public final class WaitLimit {
    private static final Duration POLL = Duration.ofMillis(50);

    /** For looks that each take a connection. */
    private static final Duration SLOW_POLL = Duration.ofMillis(250);

    private final Duration limit;
    private final Reporter reporter;
    private final long start = System.nanoTime();
    private final Set<Event> announced = new HashSet<>();

    public WaitLimit(Duration limit, Reporter reporter) {
        this.limit = limit;
        this.reporter = reporter;
    }

    boolean hasTimeLeft() {
        return System.nanoTime() - start < limit.toNanos();
    }

    /** Pauses before the next look, or fails as busy once the time is up. */
    void pause(Event waiting, String obstacle) {
        if (!hasTimeLeft()) {
            throw Failure.busy(obstacle, "try again later, or raise --wait (now " + Text.duration(limit) + ")");
        }
        announce(waiting);
        Interrupted.sleep(POLL);
    }

    /** Takes the lock on a directory. */
    public DirectoryLock lock(Path directory) {
        return lock(
                directory,
                new BackupEvent.WaitingForLock(directory, limit),
                "another process holds the lock on " + directory);
    }

    DirectoryLock lock(Path directory, Event waiting, String obstacle) {
        while (true) {
            Optional<DirectoryLock> lock = DirectoryLock.tryAcquire(directory);
            if (lock.isPresent()) {
                return lock.get();
            }
            pause(waiting, obstacle);
        }
    }

    /** Returns when a trouble that has just been seen is over, or when the time is up. */
    public void awaitEndOf(BooleanSupplier trouble, Event waiting) {
        announce(waiting);
        do {
            Interrupted.sleep(SLOW_POLL);
        } while (hasTimeLeft() && trouble.getAsBoolean());
    }

    /** Asks until there is an answer, or the time is up. */
    public <T> Attempt<T> persist(Supplier<T> question, Event waiting) {
        Attempt<T> attempt = Attempt.of(question);
        while (attempt.failure().isPresent() && hasTimeLeft()) {
            announce(waiting);
            Interrupted.sleep(SLOW_POLL);
            attempt = Attempt.of(question);
        }
        return attempt;
    }

    private void announce(Event waiting) {
        if (announced.add(waiting)) {
            reporter.report(waiting);
        }
    }
}
