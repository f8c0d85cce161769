package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** The time that {@code --wait} allows, shared by everything that one command waits for. */
final class WaitLimit {
    private static final Duration POLL = Duration.ofMillis(50);

    private final Duration limit;
    private final Reporter reporter;
    private final long start = System.nanoTime();
    private final Set<BackupEvent> announced = new HashSet<>();

    WaitLimit(Duration limit, Reporter reporter) {
        this.limit = limit;
        this.reporter = reporter;
    }

    /** Pauses before the next look, or fails as busy once the time is up. */
    void pause(BackupEvent waiting, String obstacle) {
        if (System.nanoTime() - start >= limit.toNanos()) {
            throw Failure.busy(obstacle, "try again later, or raise --wait (now " + Text.duration(limit) + ")");
        }
        if (announced.add(waiting)) {
            reporter.report(waiting);
        }
        Interrupted.sleep(POLL);
    }
}
