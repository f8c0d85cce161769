package io.etcdsnapshot.serve;

import java.io.ByteArrayOutputStream;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** What all requests share of the processor and the heap. */
final class Allowance {
    /** Decoding is all processor and memory, so more at once would gain nothing. */
    private final Semaphore turns = new Semaphore(4, true);

    /** A new buffer for each page would outlive the young generation, and pile up as garbage in the old one. */
    private final Queue<ByteArrayOutputStream> spareBuffers = new ArrayBlockingQueue<>(2);

    /** A turn is for one object, so that a long list does not hold up a short one, and never for a wait on a client. */
    <T> T inTurn(Supplier<T> work) {
        turns.acquireUninterruptibly();
        try {
            return work.get();
        } finally {
            turns.release();
        }
    }

    ByteArrayOutputStream takeBuffer() {
        return Optional.ofNullable(spareBuffers.poll()).orElseGet(() -> new ByteArrayOutputStream(64 << 10));
    }

    void giveBack(ByteArrayOutputStream buffer) {
        buffer.reset();
        var _ = spareBuffers.offer(buffer);
    }
}
