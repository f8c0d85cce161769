package io.etcdsnapshot.store.blob;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Heartbeat;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Gives up on calls to one store that have fallen silent, or have passed the total that the operator has set. */
record Deadlines(Blobs blobs, LinkLimits limits) {
    /** @param bytes how many the call sends */
    <T> T unlessSilent(long bytes, Supplier<T> call) {
        Duration allowed = limits.silenceFor(bytes);
        var lastBeat = new AtomicLong(System.nanoTime());
        try (Task<T> task = Task.start(() -> Heartbeat.during(call, () -> lastBeat.set(System.nanoTime())))) {
            for (Duration left = allowed;
                    left.isPositive();
                    left = allowed.minusNanos(System.nanoTime() - lastBeat.get())) {
                if (task.endsWithin(left)) {
                    return task.join();
                }
            }
        }
        boolean share = blobs.traits().isOnDisk();
        throw (share ? Transient.Kind.HUNG : Transient.Kind.SILENT)
                .of(Failure.of(
                        blobs.location() + " gave no answer for " + Text.duration(allowed),
                        "check " + (share ? "the share" : "the store and the link to it")
                                + ", or raise --link-timeout if it is merely slow"));
    }

    <T> T within(Duration total, String purpose, Task<T> task) {
        return task.join(total)
                .orElseThrow(() -> Transient.Kind.SILENT.of(Failure.of(
                        blobs.location() + " took more than " + Text.duration(total) + " to " + purpose,
                        "raise --s3-timeout, or set it to 0, if the link is merely slow")));
    }
}
