package io.etcdsnapshot.store.blob;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.WatchedInput;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;

/** Holds all the streams to one store to so many bytes a second between them. */
final class RateLimit {
    /** A sleep may last longer than it was meant to, and so much of that is made up for. */
    private static final long SLACK = Duration.ofMillis(50).toNanos();

    private final long bytesPerSecond;
    private long due = System.nanoTime();

    RateLimit(long bytesPerSecond) {
        this.bytesPerSecond = bytesPerSecond;
    }

    InputStream applyTo(InputStream in) {
        return bytesPerSecond == 0
                ? in
                : new WatchedInput(in) {
                    @Override
                    public int read(byte[] into, int offset, int length) throws IOException {
                        // In small steps, or a pause could be taken for silence.
                        return super.read(into, offset, (int) Math.min(length, Math.ceilDiv(bytesPerSecond, 10)));
                    }

                    @Override
                    protected void passed(byte[] bytes, int offset, int count) {
                        Interrupted.sleep(reserve(count, System.nanoTime()));
                    }
                };
    }

    /** Returns how long these bytes have to wait. */
    synchronized Duration reserve(int bytes, long now) {
        due = Math.max(due, now - SLACK) + bytes * 1_000_000_000L / bytesPerSecond;
        return Duration.ofNanos(Math.max(0, due - now));
    }
}
