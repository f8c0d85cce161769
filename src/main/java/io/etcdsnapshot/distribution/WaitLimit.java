package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Log;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** The time that {@code --wait} allows, shared by everything that one command waits for. */
public final class WaitLimit {
    private static final Duration POLL = Duration.ofMillis(50);

    private final Duration limit;
    private final Log log;
    private final long start = System.nanoTime();
    private final Set<String> announced = new HashSet<>();

    public WaitLimit(Duration limit, Log log) {
        this.limit = limit;
        this.log = log;
    }

    /** Pauses before the next look, or fails as busy once the time is up. */
    public void waitFor(String event, String obstacle) {
        if (System.nanoTime() - start >= limit.toNanos()) {
            throw Failure.busy(obstacle, "try again later, or raise --wait (now " + Text.duration(limit) + ")");
        }
        if (announced.add(event)) {
            log.info("Waiting up to " + Text.duration(limit) + " for " + event + ".");
        }
        Interrupted.sleep(POLL);
    }
}
