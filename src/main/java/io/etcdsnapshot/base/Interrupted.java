package io.etcdsnapshot.base;

import java.time.Duration;

/** Unwinds a command after SIGINT or SIGTERM. It is no {@link Failure}, so nothing carries on past it. */
public final class Interrupted extends RuntimeException {
    /** Sets the thread's flag again, so that later waits end at once as well. */
    public static Interrupted now() {
        Thread.currentThread().interrupt();
        return new Interrupted();
    }

    public static void check() {
        if (Thread.currentThread().isInterrupted()) {
            throw new Interrupted();
        }
    }

    public static void sleep(Duration duration) {
        try {
            Thread.sleep(duration);
        } catch (InterruptedException e) {
            throw now();
        }
    }

    /** Runs clean-up that has to wait for something, even on a thread that was interrupted. */
    public static void despite(Runnable cleanUp) {
        boolean interrupted = Thread.interrupted();
        try {
            cleanUp.run();
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private Interrupted() {
        super("interrupted");
    }
}
