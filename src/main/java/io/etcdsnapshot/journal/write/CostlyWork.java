package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.base.CircuitBreaker;
import io.etcdsnapshot.base.Failure;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;

/** Work that may fill a link for long and then fail. Each failure in a row doubles the rest, which is measured in the time that it took. */
final class CostlyWork {
    private static final Duration LONGEST_REST = Duration.ofHours(6);

    private final InstantSource clock;
    private final CircuitBreaker breaker;
    private int failures;

    CostlyWork(InstantSource clock) {
        this.clock = clock;
        this.breaker = new CircuitBreaker(clock);
    }

    /** While it rests, it throws its last failure again. */
    void run(Runnable work) {
        breaker.check();
        Instant start = clock.instant();
        try {
            work.run();
            failures = 0;
        } catch (Failure e) {
            Duration rest = Duration.between(start, clock.instant()).abs().multipliedBy(1L << Math.min(failures++, 6));
            throw breaker.trip(e, Collections.min(List.of(rest, LONGEST_REST)));
        }
    }
}
