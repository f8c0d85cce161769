package io.etcdsnapshot.base;

import java.io.InputStream;
import java.util.function.Supplier;

/** Lets long work show whoever is waiting for it that it still moves. With nobody waiting, it does nothing. */
public final class Heartbeat {
    private static final ScopedValue<Runnable> LISTENER = ScopedValue.newInstance();

    public static <T> T during(Supplier<T> work, Runnable listener) {
        return ScopedValue.where(LISTENER, listener).call(work::get);
    }

    /** The beat of the work that this thread is doing. Any thread may run it. */
    public static Runnable current() {
        return LISTENER.orElse(() -> {});
    }

    /** Beats whenever some of the stream has been read. */
    public static InputStream watching(InputStream in) {
        Runnable beat = current();
        return new WatchedInput(in) {
            @Override
            protected void passed(byte[] bytes, int offset, int count) {
                beat.run();
            }
        };
    }

    private Heartbeat() {}
}
