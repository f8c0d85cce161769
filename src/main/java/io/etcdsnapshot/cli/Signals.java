package io.etcdsnapshot.cli;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Turns SIGINT and SIGTERM into an interrupt of the command. Once it has cleaned up, the JVM exits with 130 or 143. */
final class Signals {
    /** How long an interrupted command has to clean up. */
    private static final Duration GRACE = Duration.ofSeconds(10);

    private final CountDownLatch finished = new CountDownLatch(1);
    private final Thread onSignal;

    private Signals(Thread command) {
        this.onSignal = new Thread(() -> interruptAndWait(command));
    }

    static Signals interrupting(Thread command) {
        var signals = new Signals(command);
        Runtime.getRuntime().addShutdownHook(signals.onSignal);
        return signals;
    }

    private void interruptAndWait(Thread command) {
        command.interrupt();
        try {
            var _ = finished.await(GRACE.toSeconds(), TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Says that the command is over. If a signal came first, the answer is false, and the exit is the JVM's. */
    boolean finishUnsignalled() {
        finished.countDown();
        try {
            return Runtime.getRuntime().removeShutdownHook(onSignal);
        } catch (IllegalStateException shuttingDown) {
            return false;
        }
    }
}
