package io.etcdsnapshot.snapshot;

import static java.util.Comparator.comparing;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;

/**
 * A snapshot in one store.
 *
 * @param location a {@code file://} or {@code s3://} address, as {@code list} prints it
 * @param created the time in the name, else that of the last change
 */
public record Copy(StoreId store, SnapshotName name, String location, long size, Instant created) {
    /** The order of {@code list}. */
    public static final Comparator<Copy> OLDEST_FIRST =
            comparing(Copy::created).thenComparing(Copy::name).thenComparing(Copy::store);

    public static final Duration CLOCK_TOLERANCE = Duration.ofHours(1);

    public static Copy found(StoreId store, SnapshotName name, String location, long size, Instant modified) {
        return new Copy(store, name, location, size, name.time().orElse(modified.truncatedTo(ChronoUnit.SECONDS)));
    }

    /** Whether it is dated so far ahead that some clock must have been wrong. */
    public boolean isFromTheFuture(Instant now) {
        return created.isAfter(now.plus(CLOCK_TOLERANCE));
    }
}
