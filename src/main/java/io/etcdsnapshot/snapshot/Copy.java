package io.etcdsnapshot.snapshot;

import static java.util.Comparator.comparing;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;

/**
 * One stored copy.
 *
 * @param location a {@code file://} or {@code s3://} address, as {@code list} prints it
 * @param created the time in the name, else that of the last change
 */
public record Copy(Storage storage, String name, String location, long size, Instant created) {
    /** The order of {@code list}. */
    public static final Comparator<Copy> OLDEST_FIRST =
            comparing(Copy::created).thenComparing(Copy::name).thenComparing(Copy::storage);

    private static final Duration CLOCK_TOLERANCE = Duration.ofHours(1);

    public static Copy found(Storage storage, String name, String location, long size, Instant modified) {
        Instant created = SnapshotNames.timeOf(name).orElse(modified.truncatedTo(ChronoUnit.SECONDS));
        return new Copy(storage, name, location, size, created);
    }

    public boolean compressed() {
        return SnapshotNames.isCompressed(name);
    }

    /** Whether it is dated so far ahead that some clock must have been wrong. */
    public boolean isFromTheFuture(Instant now) {
        return created.isAfter(now.plus(CLOCK_TOLERANCE));
    }
}
