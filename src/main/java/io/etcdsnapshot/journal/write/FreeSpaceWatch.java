package io.etcdsnapshot.journal.write;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongSupplier;

/** Tells room that others have taken for good from room that a save or a restore has borrowed. It is for one thread at a time. */
final class FreeSpaceWatch {
    /** A save or a restore takes, for a while, the room that is kept for it. That must cost no chain, least of all the one that it reads. */
    static final Duration PASSING = Duration.ofMinutes(15);

    /** The same, once the next save would not fit. */
    private static final Duration BRIEF = Duration.ofMinutes(2);

    /**
     * The free space beside the journal as it is now.
     *
     * @param recent if others took the least that they did within {@link #BRIEF}
     * @param steady the same, within {@link #PASSING}
     * @param isSettled whether the disk has been watched for that long
     */
    record Free(long now, long recent, long steady, boolean isSettled) {}

    /** The free space and the journal's size, together. */
    private record Sample(long nanoTime, long capacity) {}

    private final LongSupplier nanoTime;
    private final long start;

    /** The highest first. One that a later sample has reached is of no more use. */
    private final Deque<Sample> samples = new ArrayDeque<>();

    FreeSpaceWatch(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        this.start = nanoTime.getAsLong();
    }

    Free observe(long free, long journalSize) {
        var latest = new Sample(nanoTime.getAsLong(), free + journalSize);
        samples.removeIf(old -> old.capacity() <= latest.capacity() || !isWithin(PASSING, old.nanoTime(), latest));
        samples.add(latest);
        return new Free(
                free,
                highestWithin(BRIEF) - journalSize,
                highestWithin(PASSING) - journalSize,
                !isWithin(PASSING, start, latest));
    }

    private long highestWithin(Duration time) {
        return samples.stream()
                .filter(each -> isWithin(time, each.nanoTime(), samples.getLast()))
                .findFirst()
                .orElseThrow()
                .capacity();
    }

    private static boolean isWithin(Duration time, long then, Sample latest) {
        return latest.nanoTime() - then <= time.toNanos();
    }
}
