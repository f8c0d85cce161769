package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Task;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Work on a thread of its own, done whenever it is asked for, and again until it succeeds. A dead share may block it for ever. */
final class RetryingWorker implements AutoCloseable {
    private final Semaphore asked = new Semaphore(0);
    private final Thread thread;

    /** @param interval after which it is done unasked */
    RetryingWorker(Runnable work, Duration interval, Retry retry) {
        // Not a virtual thread: a few that hang in the kernel would stop all the others.
        thread = Thread.ofPlatform().daemon().start(() -> {
            try {
                while (true) {
                    var _ = asked.tryAcquire(interval.toMillis(), TimeUnit.MILLISECONDS);
                    asked.drainPermits();
                    for (Optional<Failure> failure = attempt(work); failure.isPresent(); failure = attempt(work)) {
                        Thread.sleep(retry.failed(failure.get()));
                    }
                    retry.succeeded();
                }
            } catch (InterruptedException | Interrupted _) {
                // It has been closed.
            }
        });
    }

    /** Even a fault of our own must not end it unheard. */
    private static Optional<Failure> attempt(Runnable work) {
        try {
            return Attempt.failureOf(work);
        } catch (RuntimeException | Error e) {
            Interrupted.check();
            return Optional.of(Failure.of(
                    "unexpected " + Causes.chain(e).getLast().getClass().getName(), e));
        }
    }

    void ask() {
        asked.release();
    }

    @Override
    public void close() {
        thread.interrupt();
        Interrupted.despite(() -> Task.endsWithin(thread, Duration.ofMillis(500)));
    }
}
