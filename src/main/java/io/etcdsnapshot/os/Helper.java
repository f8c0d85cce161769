package io.etcdsnapshot.os;

import static java.util.Objects.requireNonNull;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Heartbeat;
import io.etcdsnapshot.base.Task;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A second process of this program, for work that may hang in the kernel. A process with such a thread cannot even exit, so
 * ours would outstay every limit, and keep its timer from firing. Jobs run there side by side, and one that hangs holds up no other.
 */
public final class Helper implements AutoCloseable {
    /** The argument that makes the program a helper. */
    public static final String ARGUMENT = "share-helper";

    /** With so many jobs stuck, it is replaced. */
    private static final int MOST_UNFINISHED = 200;

    private static final long BEAT_NANOS = Duration.ofMillis(100).toNanos();

    /** It is sent to the helper with all that it captures, and its result or its exception comes back. */
    @FunctionalInterface
    public interface Job<T> extends Serializable {
        T run();
    }

    /** The cause of a failure that is the helper's, and not its job's. */
    public static final class Gone extends Exception {
        public static Failure failure(String why) {
            return Failure.of("the helper process " + why, "try again", new Gone());
        }
    }

    private record Order(long number, Job<?> job) implements Serializable {}

    /** @param outcome none if it only says that the job still moves */
    private record Reply(long number, @Nullable Object outcome) implements Serializable {}

    private record Waiter(CompletableFuture<Object> outcome, Runnable heartbeat) {}

    private record Running(Process process, ObjectOutputStream orders, Map<Long, Waiter> waiters) {}

    private final Optional<String> program;
    private @Nullable Running running;
    private long numbers;

    /** @param program without it, jobs run on threads of this process */
    public Helper(Optional<String> program) {
        this.program = program;
    }

    /** The launcher names itself, and a native image is its own program. */
    public static Helper ofThisProgram() {
        return new Helper(
                System.getProperty("org.graalvm.nativeimage.imagecode") != null
                        ? Optional.of("/proc/" + ProcessHandle.current().pid() + "/exe")
                        : Optional.ofNullable(System.getProperty("etcd-snapshot.program")));
    }

    /** An interrupt ends the wait, but not the job. */
    @SuppressWarnings("unchecked") // The outcome is that of this very job.
    public <T> T run(Job<T> job) {
        var waiter = new Waiter(new CompletableFuture<>(), Heartbeat.current());
        if (program.isPresent()) {
            order(job, waiter);
        } else {
            start(job, waiter.heartbeat(), waiter.outcome()::complete);
        }
        Object outcome = Task.await(waiter.outcome());
        if (outcome instanceof RuntimeException thrown) {
            throw thrown;
        }
        return (T) outcome;
    }

    private synchronized void order(Job<?> job, Waiter waiter) {
        try {
            if (running == null
                    || !running.process().isAlive()
                    || running.waiters().size() > MOST_UNFINISHED) {
                close();
                running = launch(program.orElseThrow());
            }
            running.waiters().put(++numbers, waiter);
            send(running.orders(), new Order(numbers, job));
        } catch (IOException e) {
            throw Gone.failure("cannot be run (" + Causes.message(e) + ")");
        }
    }

    private static Running launch(String program) throws IOException {
        var builder = new ProcessBuilder(program, ARGUMENT).redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().keySet().retainAll(Set.of("PATH"));
        Process process = builder.start();
        var started =
                new Running(process, new ObjectOutputStream(process.getOutputStream()), new ConcurrentHashMap<>());
        Thread.ofPlatform().daemon().start(() -> hear(started));
        return started;
    }

    private static void hear(Running from) {
        try (var replies = new ObjectInputStream(from.process().getInputStream())) {
            while (replies.readObject() instanceof Reply(long number, var outcome)) {
                if (outcome == null) {
                    requireNonNull(from.waiters().get(number)).heartbeat().run();
                } else {
                    requireNonNull(from.waiters().remove(number)).outcome().complete(outcome);
                }
            }
        } catch (IOException | ClassNotFoundException e) {
            from.process().destroyForcibly();
            from.waiters().values().forEach(waiter -> waiter.outcome().complete(Gone.failure("has ended")));
        }
    }

    /** The helper's own side. It outlasts a signal to all of us, so that we can still clean up, and ends when we do. */
    public static void serve() {
        Thread serving = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            while (serving.isAlive()) {
                LockSupport.park();
            }
        }));
        try (var replies = new ObjectOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)))) {
            replies.flush();
            var orders = new ObjectInputStream(System.in);
            while (orders.readObject() instanceof Order(long number, var job)) {
                var lastBeat = new AtomicLong(System.nanoTime());
                Runnable beat = () -> {
                    if (System.nanoTime() - lastBeat.get() > BEAT_NANOS) {
                        lastBeat.set(System.nanoTime());
                        reply(replies, new Reply(number, null));
                    }
                };
                start(job, beat, outcome -> reply(replies, new Reply(number, outcome)));
            }
        } catch (IOException | ClassNotFoundException _) {
            // Nobody is left to tell.
        }
        Runtime.getRuntime().halt(0);
    }

    private static void start(Job<?> job, Runnable heartbeat, Consumer<Object> outcome) {
        Thread.ofPlatform().daemon().start(() -> {
            try {
                outcome.accept(Heartbeat.during(job::run, heartbeat));
            } catch (RuntimeException e) {
                outcome.accept(e);
            }
        });
    }

    private static void reply(ObjectOutputStream to, Reply reply) {
        try {
            send(to, reply);
        } catch (IOException _) {
            Runtime.getRuntime().halt(1);
        }
    }

    private static void send(ObjectOutputStream to, Serializable message) throws IOException {
        synchronized (to) {
            to.writeObject(message);
            to.reset();
            to.flush();
        }
    }

    /** Never waits, since the helper may be unable to exit. */
    @Override
    public synchronized void close() {
        if (running != null) {
            running.process().toHandle().destroyForcibly();
            running.waiters().values().forEach(waiter -> waiter.outcome().complete(Gone.failure("was stopped")));
            running = null;
        }
    }
}
