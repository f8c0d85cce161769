package io.etcdsnapshot.journal.write;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.journal.format.SealedFile;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** All the work that goes on beside the following: each store's, and looking after the chains on the disk. */
final class JournalUploaders implements AutoCloseable {
    /** How long a journal that is stopping waits for the stores. */
    private static final Duration LAST_CALL = Duration.ofSeconds(5);

    private final JournalDisk journal;
    private final JournalIntervals intervals;
    private final Clock clock;
    private final Reporter reporter;
    private final List<StoreWorkers> stores;
    private final RollUp rollUp;
    private final RetryingWorker upkeep;

    /** Since the disk was last asked to roll up. */
    private long sealedBytes;

    JournalUploaders(Bases bases, List<StoreRoute> routes, JournalIntervals intervals) {
        this.journal = bases.journal();
        this.intervals = intervals;
        this.clock = bases.clock();
        this.reporter = bases.reporter();
        this.stores = routes.stream()
                .map(route -> new StoreWorkers(route, bases, intervals))
                .toList();
        this.rollUp = new RollUp(journal);
        this.upkeep = new RetryingWorker(
                this::tendDisk,
                intervals.upkeep(),
                new Retry("Keeping the chains on the disk", intervals.upkeep(), reporter));
        compare();
    }

    private void tendDisk() {
        List<Chain> chains = journal.chains();
        JournalDisk.broken(chains).ifPresent(journal::spoil);
        List<Chain> expired = Expiry.at(clock.instant(), intervals).among(chains);
        for (Chain chain : expired) {
            chain.remove();
            reporter.info("Removed the chain " + chain.location() + ", which is older than --keep.");
        }
        if (rollUp.run(chains.stream().filter(not(expired::contains)).toList())) {
            stores.forEach(StoreWorkers::sendRolls);
        }
    }

    void send(ChainNote note, SealedFile segment) {
        stores.forEach(store -> store.send(note, segment));
        sealedBytes += segment.size();
        if (segment.name().last() == segment.name().batch() || sealedBytes >= RollPlan.LARGE / 4) {
            sealedBytes = 0;
            upkeep.ask();
        }
    }

    /** For when the disk has something new that was not given to {@link #send}. */
    void compare() {
        upkeep.ask();
        stores.forEach(StoreWorkers::compare);
    }

    @Override
    public void close() {
        upkeep.close();
        Interrupted.despite(() -> {
            long start = System.nanoTime();
            while (behind().findAny().isPresent() && System.nanoTime() - start < LAST_CALL.toNanos()) {
                Interrupted.sleep(Duration.ofMillis(20));
            }
        });
        behind().forEach(store ->
                reporter.warn("The store " + store + " lacks the last changes. They are sent at the next start."));
        stores.forEach(StoreWorkers::close);
    }

    private Stream<StoreId> behind() {
        return stores.stream().filter(StoreWorkers::lacksChanges).map(StoreWorkers::store);
    }
}
