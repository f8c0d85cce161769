package io.etcdsnapshot.kine;

import io.etcdsnapshot.base.Interrupted;
import java.time.Duration;

/**
 * Keeps a reader out of the server's way. After each compaction kine holds all writes until no reader is left, and looks for that
 * ten times a second. So reads are short, and while the revision stands still there are breaks in which it is sure to look.
 * These go by the machine's monotonic clock, so that all our processes take them together.
 */
final class Pace {
    static final Duration USUAL_READ = Duration.ofMillis(40);
    static final Duration LONGEST_READ = Duration.ofMillis(100);

    private static final long PERIOD = Duration.ofMillis(600).toNanos();
    private static final long BREAK = Duration.ofMillis(110).toNanos();
    private static final long STANDSTILL = Duration.ofMillis(100).toNanos();

    private long revision = -1;
    private long moved = System.nanoTime();

    void saw(long newest) {
        if (newest != revision) {
            revision = newest;
            moved = System.nanoTime();
        }
    }

    void awaitTurn(Duration read) {
        long now = System.nanoTime();
        long untilEndOfBreak = PERIOD - Math.floorMod(now, PERIOD);
        if (now - moved > STANDSTILL && untilEndOfBreak < BREAK + read.toNanos()) {
            Interrupted.sleep(Duration.ofNanos(untilEndOfBreak));
        }
    }
}
