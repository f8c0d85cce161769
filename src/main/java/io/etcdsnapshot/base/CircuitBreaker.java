package io.etcdsnapshot.base;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/**
 * Remembers for a minute that a server did not answer. Until then requests fail at once, so a hung server costs one
 * wait. After that it gets another chance.
 */
public final class CircuitBreaker {
    public static final Duration PAUSE = Duration.ofMinutes(1);

    private record Trip(Failure failure, Instant time, Duration pause) {}

    private final InstantSource clock;
    private volatile @Nullable Trip latest;

    public CircuitBreaker(InstantSource clock) {
        this.clock = clock;
    }

    /** Returns the failure, for the caller to throw. */
    public Failure trip(Failure failure) {
        return trip(failure, PAUSE);
    }

    public Failure trip(Failure failure, Duration pause) {
        latest = new Trip(failure, clock.instant(), pause);
        return failure;
    }

    /** For a caller that has done its own waiting. */
    public void reset() {
        latest = null;
    }

    /** Throws the failure that tripped it, while that is recent. */
    public void check() {
        Trip trip = latest;
        // A clock that was set back must not prolong the pause.
        if (trip != null && Duration.between(trip.time(), clock.instant()).abs().compareTo(trip.pause()) < 0) {
            throw trip.failure();
        }
    }
}
