package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.journal.format.ClockStep;
import io.etcdsnapshot.journal.format.SealedFile;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** All the work that goes on beside the following: each store's, and looking after the chains on the disk. */
final class JournalWorkers implements AutoCloseable {
    /** How long a journal that is stopping waits for the stores. */
    private static final Duration LAST_CALL = Duration.ofSeconds(5);

    private final JournalDisk journal;
    private final DiskBudget budget;
    private final ClockWatch clock;
    private final Reporter reporter;
    private final StoredTwins twins;
    private final List<StoreWorkers> stores;

    private final DiskUpkeep disk;
    private final RetryingWorker upkeep;

    /** Since the upkeep was last asked for. */
    private long sealedBytes;

    JournalWorkers(Bases bases, List<StoreRoute> routes, JournalIntervals intervals) {
        this.journal = bases.journal();
        this.budget = bases.budget();
        this.clock = bases.clock();
        this.reporter = bases.reporter();
        this.twins = new StoredTwins(routes.stream().map(StoreRoute::folder).toList(), reporter);
        this.stores = routes.stream()
                .map(route -> new StoreWorkers(route, bases, intervals, this::tendDisk))
                .toList();
        this.disk = new DiskUpkeep(bases, intervals, chain -> stores.stream().allMatch(store -> store.has(chain)));
        // The budget goes by what the disk had free of late.
        Duration interval = Collections.min(List.of(intervals.upkeep(), Duration.ofMinutes(1)));
        this.upkeep = new RetryingWorker(
                () -> disk.run(() -> stores.forEach(StoreWorkers::sendRolls)),
                interval,
                new Retry("Keeping the chains on the disk", intervals.flush(), reporter));
        compare();
    }

    private void tendDisk() {
        upkeep.ask();
    }

    /** As {@link DiskUpkeep#makeWayForASave}. */
    void makeWayForASave() {
        if (disk.costsASave()) {
            // A full disk may have kept the tail from being sealed and sent.
            var _ = journal.recover(this::compare);
            disk.makeWayForASave(twins);
        }
    }

    /** As {@link DiskBudget#requireRoom}. */
    void requireRoom(long databaseSize, long sinceBase) {
        budget.requireRoom(databaseSize, sinceBase, upkeep::ask);
    }

    void send(ChainNote note, SealedFile segment) {
        stores.forEach(store -> store.send(note, segment));
        sealedBytes += segment.size();
        if (segment.name().last() == segment.name().batch() || sealedBytes >= budget.bytesBetweenPlans()) {
            sealedBytes = 0;
            upkeep.ask();
        }
    }

    /** Writes down the clock's steps, and sends them. Returns why the chain must end, if it must. */
    Optional<String> noteSteps(ChainId chain, long revision) {
        var steps = new ArrayList<ClockStep>();
        clock.note(chain, revision, step -> {
            steps.add(step);
            stores.forEach(store -> store.send(step));
            reporter.warn("This node's clock was set from " + step.before().truncatedTo(ChronoUnit.MILLIS) + " to "
                    + step.after().truncatedTo(ChronoUnit.MILLIS) + ". --at says so if that puts a moment in doubt.");
        });
        return steps.stream().anyMatch(ClockStep::endsItsChain)
                ? Optional.of(Follower.CLOCK_SET_BACK)
                : Optional.empty();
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
