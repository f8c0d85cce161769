package io.etcdsnapshot.os;

import static java.util.Objects.requireNonNull;

/** Ends the process without waiting for any library's threads. All that matters must be written by then. */
public final class ProcessEnd {
    private final int threadsAtStart = threads();

    public void now(int code) {
        // Even a halt waits 300 ms for a thread that is blocked on a socket. With no such thread it is the
        // quicker way, because libc need not be linked.
        if (threads() > threadsAtStart) {
            Libc.exit(code);
        }
        Runtime.getRuntime().halt(code);
    }

    private static int threads() {
        ThreadGroup all = requireNonNull(Thread.currentThread().getThreadGroup());
        while (all.getParent() != null) {
            all = all.getParent();
        }
        return all.activeCount();
    }
}
