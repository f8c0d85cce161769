package io.etcdsnapshot.store.blob;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Tries a call again after a {@link Transient} failure, as often as a server's client would. A transfer also sits out a link that
 * drops, once the store has shown that it is there.
 */
final class Retries {
    private final LinkLimits limits;
    private final Consumer<Duration> sleep;
    private final Reporter reporter;
    private volatile boolean storeHasAnswered;

    Retries(LinkLimits limits, Consumer<Duration> sleep, Reporter reporter) {
        this.limits = limits;
        this.sleep = sleep;
        this.reporter = reporter;
    }

    boolean sitsOutOutages(StoreLink.Purpose purpose) {
        return purpose == StoreLink.Purpose.TRANSFER && storeHasAnswered;
    }

    <T> T run(StoreLink.Purpose purpose, Supplier<T> call) {
        Duration spent = Duration.ZERO;
        int refusals = 0;
        for (int attempt = 1; ; attempt++) {
            long start = System.nanoTime();
            try {
                T result = call.get();
                storeHasAnswered |= purpose != StoreLink.Purpose.CLEAN_UP;
                return result;
            } catch (Failure e) {
                storeHasAnswered |= !Transient.cutsOff(e);
                Transient.Kind kind = Transient.kindOf(e).orElseThrow(() -> e);
                // The first attempt may have moved for long before the link dropped.
                spent = attempt == 1 ? spent : spent.plusNanos(System.nanoTime() - start);
                boolean outage = sitsOutOutages(purpose) && kind != Transient.Kind.BUSY && kind != Transient.Kind.HUNG;
                if (outage ? spent.compareTo(limits.outage()) >= 0 : ++refusals >= kind.attempts) {
                    throw e;
                } else if (outage && attempt == 3) {
                    reporter.info("Waiting up to " + Text.duration(limits.outage()) + " for the link to come back: "
                            + e.problem() + ".");
                }
                Duration pause =
                        pause(attempt, outage ? limits.idle() : limits.idle().dividedBy(15));
                pause = kind == Transient.Kind.UNREACHABLE && !outage ? pause.dividedBy(4) : pause;
                sleep.accept(pause);
                spent = spent.plus(pause);
            }
        }
    }

    /** It doubles, and is spread so that nodes do not all come back at once. */
    private static Duration pause(int attempt, Duration longest) {
        long millis = Math.min(100L << Math.min(attempt, 30), longest.toMillis());
        return Duration.ofMillis(millis / 2 + ThreadLocalRandom.current().nextLong(millis / 2 + 1));
    }
}
