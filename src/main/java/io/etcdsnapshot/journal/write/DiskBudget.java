package io.etcdsnapshot.journal.write;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.write.FreeSpaceWatch.Free;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** Holds the journal to its size and to the room on its disk. The follower asks it whether it may write, and the upkeep what must go. */
public final class DiskBudget {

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
     * @param costsASave whether a save has long lacked room, and would have it if the other chains went too
     */
    record Plan(List<Chain> drop, String why, boolean endNewest, boolean pastLimit, boolean costsASave) {}

    /** In bytes, of etcd's database and of the newest base, which is compressed. */
    private record Sizes(long database, long base) {}

    /**
     * How the disk stands.
     *
     * @param wanted the free space below which chains go
     * @param lacking how much is to be freed
     * @param urgent how much of that cannot wait for a store
     */
    private record Shortage(long wanted, long lacking, long urgent) {}

    /**
     * What the last plan went by, and what it found.
     *
     * @param wanted the free space below which chains go
     * @param promisesRoom whether enough is free once they have gone, which nobody can tell before the database's size is known
     */
    private record Outlook(long free, long databaseSize, long wanted, boolean promisesRoom) {}

    private final DiskReserve reserve;
    private final Optional<Long> maxSize;
    private final LongSupplier nanoTime;

    private final FreeSpaceWatch watch;

    /** The chains that should have gone, but that a store has yet to get. */
    private final Map<ChainId, Long> waitingSince = new HashMap<>();

    private volatile long databaseSize;
    private volatile long changes;
    private volatile Outlook last = new Outlook(0, 0, 0, false);

    public DiskBudget(DiskReserve reserve, Optional<Long> maxSize, LongSupplier nanoTime) {
        this.reserve = reserve;
        this.maxSize = maxSize;
        this.nanoTime = nanoTime;
        this.watch = new FreeSpaceWatch(nanoTime);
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
        if (free < reserve.least(database) || (isShort && !known.promisesRoom())) {
            throw Failure.of(reserve.shortage(database), reserve.cure());
        }
    }

    /**
     * It is for one thread at a time.
     *
     * @param isInEveryStore false of a chain that would leave a gap in some store if it went now
     */
    Plan plan(List<Chain> oldestFirst, Predicate<Chain> isInEveryStore) {
        long size = sizeOf(oldestFirst);
        Free free = watch.observe(reserve.free(), size);
        Sizes sizes = sizesBy(oldestFirst);
        List<Chain> expendable = Expiry.expendable(oldestFirst);
        Shortage shortage = shortage(free, sizes, sizeOf(expendable));
        long limit = maxSize.orElseGet(reserve::usualLimit);
        long excess = Math.max(shortage.lacking(), size - limit);
        List<Chain> drop = choose(expendable, excess, shortage.urgent(), isInEveryStore);
        long freed = sizeOf(drop);
        last = new Outlook(
                free.now(),
                sizes.database(),
                shortage.wanted(),
                sizes.database() > 0 && free.steady() + freed >= reserve.full(sizes.database(), sizes.database()));

        // Four chains fit in what it may take, so that it loses a quarter of its reach at a time.
        long largest = Math.max(Math.max(SMALLEST_CHAIN, sizes.base()), (size - excess) / 4);
        boolean endNewest = !oldestFirst.isEmpty()
                && (oldestFirst.getLast().size() - sizes.base() > largest
                        // A new base makes the newest moments small enough to be restored here.
                        || (shortage.wanted() - free.recent() > freed && changes > Math.max(SLACK, sizes.database())));
        return new Plan(
                drop,
                shortage.lacking() == excess
                        ? "its disk is short of room"
                        : "the journal is past its journal-max-size of " + Text.bytes(limit),
                endNewest,
                size - sizeOf(expendable) > limit && !endNewest,
                costsASave(free, freed, size, sizes));
    }

    /** Until etcd has answered, the newest base tells the database's size. */
    private Sizes sizesBy(List<Chain> oldestFirst) {
        Optional<Chain.Base> base = oldestFirst.reversed().stream()
                .flatMap(chain -> chain.usableBase().stream())
                .findFirst();
        return new Sizes(
                databaseSize > 0
                        ? databaseSize
                        : base.flatMap(known -> known.stored().summary())
                                .map(known -> known.fingerprint().database().size())
                                .orElse(0L),
                base.map(known -> known.copy().size()).orElse(0L));
    }

    /** Where others have filled the disk so far that no chain would bring it back, the kubelet's share is given up. */
    private Shortage shortage(Free free, Sizes sizes, long expendable) {
        long database = sizes.database();
        DiskReserve aim =
                free.steady() + expendable >= reserve.full(database, database) ? reserve : reserve.withoutKubelet();
        long wanted = aim.full(database, database + changes) + sizes.base() + SLACK;
        long urgent = LongStream.of(
                        aim.full(database, database) - free.steady(),
                        aim.least(database) - free.recent(),
                        aim.least(0) - free.now())
                .max()
                .orElseThrow();
        return new Shortage(wanted, Math.max(wanted - free.steady(), urgent), urgent);
    }

    private List<Chain> choose(List<Chain> expendable, long excess, long urgent, Predicate<Chain> isInEveryStore) {
        waitingSince.keySet().retainAll(expendable.stream().map(Chain::id).collect(toSet()));
        var drop = new ArrayList<Chain>();
        for (Chain chain : expendable) {
            if (sizeOf(drop) >= excess || (sizeOf(drop) >= urgent && !isInEveryStore.test(chain) && mayWait(chain))) {
                break;
            }
            drop.add(chain);
        }
        return drop;
    }

    /** The next save may be plain or compressed. */
    private boolean costsASave(Free free, long freed, long size, Sizes sizes) {
        return free.isSettled()
                && LongStream.of(sizes.database(), sizes.base())
                        .anyMatch(save -> reserve.refusesSave(save, free.steady() + freed)
                                && !reserve.refusesSave(save, free.now() + size));
    }

    /** As of the last plan, and if these went. */
    boolean wouldFitAPlainSave(List<Chain> without) {
        Outlook known = last;
        return !reserve.refusesSave(known.databaseSize(), known.free() + sizeOf(without));
    }

    /** A store that is down must not keep the journal past its size for good. */
    private boolean mayWait(Chain chain) {
        long now = nanoTime.getAsLong();
        return now - waitingSince.computeIfAbsent(chain.id(), _ -> now) < FreeSpaceWatch.PASSING.toNanos();
    }

    private static long sizeOf(List<Chain> chains) {
        return chains.stream().mapToLong(Chain::size).sum();
    }
}
