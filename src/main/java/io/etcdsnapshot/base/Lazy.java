package io.etcdsnapshot.base;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A value that is worked out once, in the background, from when it is first wanted. A failure is kept as well. */
public final class Lazy<T> implements AutoCloseable {
    private final Supplier<T> work;
    private @Nullable Task<T> task;

    public Lazy(Supplier<T> work) {
        this.work = work;
    }

    public void start() {
        task();
    }

    public T get() {
        return task().join();
    }

    private synchronized Task<T> task() {
        if (task == null) {
            task = Task.start(work);
        }
        return task;
    }

    @Override
    public synchronized void close() {
        if (task != null) {
            task.close();
        }
    }
}
