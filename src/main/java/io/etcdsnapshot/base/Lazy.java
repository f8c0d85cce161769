package io.etcdsnapshot.base;

import java.time.InstantSource;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A client, or another value, that is made in the background when it is first wanted. If that fails, it is tried again
 * once the {@link CircuitBreaker} allows.
 */
public final class Lazy<T> implements Supplier<T>, AutoCloseable {
    private final Supplier<T> make;
    private final Consumer<T> dispose;
    private final CircuitBreaker breaker;
    private @Nullable Task<T> task;
    private @Nullable T made;
    private boolean closed;

    /** For a value that needs no closing. */
    public Lazy(Supplier<T> make) {
        this(make, _ -> {}, InstantSource.system());
    }

    public Lazy(Supplier<T> make, Consumer<T> dispose, InstantSource clock) {
        this.make = make;
        this.dispose = dispose;
        this.breaker = new CircuitBreaker(clock);
    }

    /** Begins to make it, without waiting. A failure is left for {@link #get} to throw. */
    public synchronized Task<T> start() {
        if (closed) {
            throw new IllegalStateException("used after it was closed");
        } else if (task == null) {
            task = Task.start(this::attempt);
        }
        return task;
    }

    @Override
    public T get() {
        return start().join();
    }

    private T attempt() {
        try {
            breaker.check();
            return keep(makeOrTrip());
        } catch (Failure e) {
            synchronized (this) {
                task = null;
            }
            throw e;
        }
    }

    private T makeOrTrip() {
        try {
            return make.get();
        } catch (Failure e) {
            throw breaker.trip(e);
        }
    }

    private synchronized T keep(T value) {
        if (closed) {
            dispose.accept(value);
        } else {
            made = value;
        }
        return value;
    }

    /** Never waits: what is still being made is cancelled, and disposed of if it is finished all the same. */
    @Override
    public synchronized void close() {
        closed = true;
        if (made != null) {
            dispose.accept(made);
            made = null;
        } else if (task != null) {
            task.close();
        }
    }
}
