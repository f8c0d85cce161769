package io.etcdsnapshot.store.blob;

import io.etcdsnapshot.base.CircuitBreaker;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Heartbeat;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Clock;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The way to one back end. It wraps each call in the deadlines and the retries, and each payload in the rate limit. */
public final class StoreLink {
    enum Purpose {
        ASK,
        /** Part of an upload, or of a download that has begun. */
        TRANSFER,
        /** Worth a brief try even if the store has just failed. */
        CLEAN_UP
    }

    private static final Duration CLEAN_UP_LIMIT = Duration.ofSeconds(5);

    private final StoreId store;
    private final Blobs blobs;
    private final Supplier<LinkLimits> limits;
    private final Consumer<Duration> sleep;
    private final CircuitBreaker breaker;
    private final Reporter reporter;
    private @Nullable Wrappers wrappers;

    private record Wrappers(Deadlines deadlines, Retries retries, RateLimit rate) {}

    /** @param limits asked for when they are first needed, since a Secret may hold one */
    public StoreLink(
            StoreId store,
            Blobs blobs,
            Supplier<LinkLimits> limits,
            Consumer<Duration> sleep,
            Clock clock,
            Reporter reporter) {
        this.sleep = sleep;
        this.store = store;
        this.blobs = blobs;
        this.limits = limits;
        this.breaker = new CircuitBreaker(clock);
        this.reporter = reporter;
    }

    private Wrappers wrappers() {
        // Setting a client up has limits of its own.
        var _ = blobs.location();
        LinkLimits given = limits.get();
        synchronized (this) {
            if (wrappers == null) {
                wrappers = new Wrappers(
                        new Deadlines(blobs, given),
                        new Retries(given, sleep, reporter),
                        new RateLimit(given.bytesPerSecond()));
            }
            return wrappers;
        }
    }

    LinkLimits limits() {
        return limits.get();
    }

    /** @param bytes how many the call sends */
    <T> T send(Purpose purpose, long bytes, Supplier<T> call) {
        return worded(() -> {
            Wrappers around = wrappers();
            Supplier<T> attempts =
                    () -> around.retries().run(purpose, () -> around.deadlines().unlessSilent(bytes, call));
            if (purpose == Purpose.CLEAN_UP) {
                return within(CLEAN_UP_LIMIT, attempts);
            } else if (!around.retries().sitsOutOutages(purpose)) {
                breaker.check();
            }
            return tripping(() -> within(limits().total(), attempts));
        });
    }

    private <T> T within(Duration total, Supplier<T> work) {
        if (total.isZero()) {
            return work.get();
        }
        try (Task<T> task = Task.start(work)) {
            return wrappers().deadlines().within(total, "answer", task);
        }
    }

    <T> T awaitUpload(Task<T> upload) {
        return worded(() -> tripping(() -> wrappers().deadlines().within(limits().total(), "take the upload", upload)));
    }

    private <T> T tripping(Supplier<T> work) {
        try {
            return work.get();
        } catch (Failure e) {
            throw Transient.cutsOff(e) ? breaker.trip(e) : e;
        }
    }

    <T> T worded(Supplier<T> work) {
        try {
            return work.get();
        } catch (Failure e) {
            throw store.inItsKeys(e);
        }
    }

    /** It must be called within {@link #send}, whose deadline it keeps off. */
    Payload metered(Payload payload) {
        RateLimit rate = wrappers().rate();
        Runnable beat = Heartbeat.current();
        return new Payload(
                payload.size(),
                payload.content(),
                in -> Heartbeat.during(() -> Heartbeat.watching(rate.applyTo(in)), beat));
    }

    void tryAgain() {
        breaker.reset();
    }
}
