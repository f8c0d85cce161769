package io.etcdsnapshot.base;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Work that runs beside its caller. It has a virtual thread because an interrupt ends such a thread's socket
 * calls, so a task can always be cancelled.
 */
public final class Task<T> implements AutoCloseable {
    private final FutureTask<T> future;
    private final Thread thread;

    private Task(Supplier<T> work) {
        future = new FutureTask<>(work::get);
        thread = Thread.ofVirtual().start(future);
    }

    public static <T> Task<T> start(Supplier<T> work) {
        return new Task<>(work);
    }

    /** Applies {@code work} to each item, {@code width} at a time, and stops at the first exception. */
    public static <A, B> List<B> map(List<A> items, int width, Function<A, B> work) {
        if (items.size() < 2 || width == 1) {
            return items.stream().map(work).toList();
        }
        var next = new AtomicInteger();
        var results = new ConcurrentSkipListMap<Integer, B>();
        Supplier<Boolean> worker = () -> {
            try {
                for (int i = next.getAndIncrement(); i < items.size(); i = next.getAndIncrement()) {
                    Interrupted.check();
                    results.put(i, work.apply(items.get(i)));
                }
                return true;
            } finally {
                next.set(items.size());
            }
        };
        List<Task<Boolean>> workers = Stream.generate(() -> start(worker))
                .limit(Math.min(width, items.size()))
                .toList();
        try {
            workers.forEach(Task::join);
        } finally {
            workers.forEach(Task::close);
        }
        return List.copyOf(results.values());
    }

    /** Waits for the result, or throws what the work threw. */
    public T join() {
        return await(future);
    }

    /** As {@link #join()}, but empty if the work outlasts {@code limit}. A limit of zero is no limit. */
    public Optional<T> join(Duration limit) {
        return limit.isZero() || endsWithin(limit) ? Optional.of(join()) : Optional.empty();
    }

    /** Whether the work ends within {@code limit}, in whatever way. */
    public boolean endsWithin(Duration limit) {
        return endsWithin(thread, limit);
    }

    public static boolean endsWithin(Thread thread, Duration limit) {
        try {
            return thread.join(limit);
        } catch (InterruptedException e) {
            throw Interrupted.now();
        }
    }

    public static <T> T await(Future<T> future) {
        try {
            return future.get();
        } catch (InterruptedException e) {
            throw Interrupted.now();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e.getCause());
        }
    }

    /** Cancels the work and gives it time to clean up after itself. */
    public void cancelAndWait(Duration limit) {
        close();
        awaitCleanUp(limit);
    }

    /** Gives work that has been cancelled that time. */
    public void awaitCleanUp(Duration limit) {
        Interrupted.despite(() -> endsWithin(limit));
    }

    /** Cancels the work, unless it is done. */
    @Override
    public void close() {
        thread.interrupt();
    }
}
