package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Task;
import java.time.Duration;

/**
 * Keeps the memory of a process that runs for weeks close to what it needs. The collector that starts fastest would let old garbage pile up
 * to the heap's limit.
 */
public final class SmallHeap {
    private static final long SLACK = 4 << 20;

    /** A flood of changes leaves about 70 MiB of old garbage a second. */
    private static final Duration PAUSE = Duration.ofMillis(100);

    /** Until the task is closed. */
    public static Task<?> keep() {
        // Netty then pools its buffers in chunks of 512 KiB.
        System.setProperty("io.netty.allocator.maxOrder", "6");
        return Task.start(() -> {
            Runtime runtime = Runtime.getRuntime();
            for (long settled = runtime.totalMemory(); ; Interrupted.sleep(PAUSE)) {
                if (runtime.totalMemory() > settled + SLACK) {
                    System.gc();
                    settled = runtime.totalMemory();
                }
            }
        });
    }

    private SmallHeap() {}
}
