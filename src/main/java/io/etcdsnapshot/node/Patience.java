package io.etcdsnapshot.node;

import io.etcdsnapshot.support.Failure;
import io.etcdsnapshot.support.Interrupted;
import io.etcdsnapshot.support.Log;
import io.etcdsnapshot.support.Text;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** The time that {@code --wait} allows, shared by everything that one command waits for. */
public final class Patience {
    private static final Duration POLL = Duration.ofMillis(50);

    private final Duration limit;
    private final Log log;
    private final long start = System.nanoTime();
    private final Set<String> announced = new HashSet<>();

    public Patience(Duration limit, Log log) {
        this.limit = limit;
        this.log = log;
    }

    /** Pauses before the next look, or fails as busy once the time is up. */
    public void waitFor(String event, String obstacle) {
        if (System.nanoTime() - start >= limit.toNanos()) {
            throw Failure.busy(obstacle + "; try again later, or raise --wait (now " + Text.duration(limit) + ")");
        }
        if (announced.add(event)) {
            log.info("Waiting up to " + Text.duration(limit) + " for " + event + ".");
        }
        Interrupted.sleep(POLL);
    }
}
