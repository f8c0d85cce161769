package io.etcdsnapshot.journal.write;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** Holds the journal to its size and to the room on its disk. The follower asks it whether it may write, and the upkeep what must go. */
public final class DiskBudget {
    /** A save or a restore takes, for a while, the room that is kept for it. That must cost no chain, least of all the one that it reads. */
    private static final Duration PASSING = Duration.ofMinutes(15);

    /** The same, once the next save would not fit. */
    private static final Duration BRIEF = Duration.ofMinutes(2);

    /** For the changes that arrive while a chain is being dropped, and for a roll beside its parts. */
    private static final long SLACK = 2 * RollPlan.LARGE;

    /** No chain is cut short before it has so much. */
    private static final long SMALLEST_CHAIN = 1 << 20;

    /**
     * What is to be done.
     *
     * @param drop in that order
     * @param why as a clause that can follow "because"
     * @param endNewest whether a new chain should begin, so that this one can go in its turn
     * @param pastLimit whether it stays past its size all the same
     */
    record Plan(List<Chain> drop, String why, boolean endNewest, boolean pastLimit) {}

    /** The free space and the journal's size, together. */
    private record Sample(long nanoTime, long capacity) {}

    /**
     * What the last plan went by, and what it found.
     *
     * @param wanted the free space below which chains go
     * @param exhausted whether too little is free even without them
     */
    private record Outlook(long free, long databaseSize, long wanted, boolean exhausted) {}

    private final DiskReserve reserve;
    private final Optional<Long> maxSize;
    private final LongSupplier nanoTime;

    /** The highest first. One that a later sample has reached is of no more use. */
    private final Deque<Sample> samples = new ArrayDeque<>();

    /** The chains that should have gone, but that a store has yet to get. */
    private final Map<ChainId, Long> waitingSince = new HashMap<>();

    private volatile long databaseSize;
    private volatile long changes;
    private volatile Outlook last = new Outlook(0, 0, 0, false);

    public DiskBudget(DiskReserve reserve, Optional<Long> maxSize, LongSupplier nanoTime) {
        this.reserve = reserve;
        this.maxSize = maxSize;
        this.nanoTime = nanoTime;
    }

    /** For our own bases and scratch files. */
    Headroom headroomBeside(long database) {
        return new Headroom(Optional.of(reserve.least(database)));
    }

    /** So many new bytes are worth another {@link #plan}. */
    long bytesBetweenPlans() {
        return Math.min(RollPlan.LARGE / 4, maxSize.orElseGet(reserve::usualLimit) / 16);
    }

    /**
     * Fails if the journal must pause.
     *
     * @param sinceBase the bytes of changes that a moment of now would add to the database
     * @param onTight told if there should be another {@link #plan}
     */
    void requireRoom(long database, long sinceBase, Runnable onTight) {
        databaseSize = database;
        changes = sinceBase;
        long free = reserve.free();
        boolean isShort = free < reserve.full(database, database);
        Outlook known = last;
        boolean isNews = Math.abs(free - known.free()) >= bytesBetweenPlans() || database != known.databaseSize();
        if (isNews && (isShort || free < known.wanted())) {
            onTight.run();
        }
        if (free < reserve.least(database) || (isShort && known.exhausted())) {
            throw Failure.of(reserve.shortage(database), reserve.cure());
        }
    }

    /**
     * It is for one thread.
     *
     * @param isInEveryStore false of a chain that would leave a gap in some store if it went now
     */
    Plan plan(List<Chain> oldestFirst, Predicate<Chain> isInEveryStore) {
        long size = sizeOf(oldestFirst);
        long free = reserve.free();
        sample(free + size);
        long steadyFree = highestWithin(PASSING) - size;
        long recentFree = highestWithin(BRIEF) - size;
        Optional<Chain.Base> base = oldestFirst.reversed().stream()
                .flatMap(chain -> chain.usableBase().stream())
                .findFirst();
        long baseSize = base.map(known -> known.copy().size()).orElse(0L);
        long database = databaseSize > 0
                ? databaseSize
                : base.flatMap(known -> known.stored().summary())
                        .map(known -> known.fingerprint().database().size())
                        .orElse(0L);
        List<Chain> expendable = Expiry.expendable(oldestFirst);
        long needed = reserve.full(database, database);
        // Where others have filled the disk so far that no chain would bring it back, those go only for a save and a
        // restore.
        DiskReserve aim = steadyFree + sizeOf(expendable) >= needed ? reserve : reserve.withoutKubelet();
        long wanted = aim.full(database, database + changes) + baseSize + SLACK;
        long urgent = LongStream.of(
                        aim.full(database, database) - steadyFree,
                        aim.least(database) - recentFree,
                        aim.least(0) - free)
                .max()
                .orElseThrow();
        long lacking = Math.max(wanted - steadyFree, urgent);
        long limit = maxSize.orElseGet(reserve::usualLimit);
        long excess = Math.max(lacking, size - limit);

        waitingSince.keySet().retainAll(expendable.stream().map(Chain::id).collect(toSet()));
        var drop = new ArrayList<Chain>();
        for (Chain chain : expendable) {
            if (sizeOf(drop) >= excess || (sizeOf(drop) >= urgent && !isInEveryStore.test(chain) && mayWait(chain))) {
                break;
            }
            drop.add(chain);
        }
        last = new Outlook(free, database, wanted, steadyFree + sizeOf(drop) < needed);
        // Four chains fit in what it may take, so that it loses a quarter of its reach at a time.
        long largest = Math.max(Math.max(SMALLEST_CHAIN, baseSize), (size - excess) / 4);
        boolean endNewest = !oldestFirst.isEmpty()
                && (oldestFirst.getLast().size() - baseSize > largest

                        // A new base makes the newest moments small enough to be restored here.
                        || (wanted - recentFree > sizeOf(drop) && changes > Math.max(SLACK, database)));
        return new Plan(
                drop,
                lacking == excess
                        ? "its disk is short of room"
                        : "the journal is past its journal-max-size of " + Text.bytes(limit),
                endNewest,
                size - sizeOf(expendable) > limit && !endNewest);
    }

    /** A store that is down must not keep the journal past its size for good. */
    private boolean mayWait(Chain chain) {
        long now = nanoTime.getAsLong();
        return now - waitingSince.computeIfAbsent(chain.id(), _ -> now) < PASSING.toNanos();
    }

    private void sample(long capacity) {
        long now = nanoTime.getAsLong();
        samples.removeIf(old -> old.capacity() <= capacity || now - old.nanoTime() > PASSING.toNanos());
        samples.add(new Sample(now, capacity));
    }

    private long highestWithin(Duration time) {
        long now = samples.getLast().nanoTime();
        return samples.stream()
                .filter(each -> now - each.nanoTime() <= time.toNanos())
                .findFirst()
                .orElseThrow()
                .capacity();
    }

    private static long sizeOf(List<Chain> chains) {
        return chains.stream().mapToLong(Chain::size).sum();
    }
}
