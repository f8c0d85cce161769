package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.journal.format.ClockStep;
import io.etcdsnapshot.journal.format.SealedFile;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** The three threads that keep one store in step with the disk, so that no base holds up a roll, and neither holds up a change. */
final class StoreWorkers implements AutoCloseable {
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

    private final StoreId store;
    private final SegmentUploader uploader;
    private final RetryingWorker segments;
    private final RetryingWorker rolls;
    private final RetryingWorker bases;

    /** How many segments were rolled up before they could be sent, and have yet to arrive with their roll. */
    private final AtomicLong skipped = new AtomicLong();

    /** The finished chains that the store had whole at the last comparison. */
    private volatile Set<ChainId> delivered = Set.of();

    StoreWorkers(StoreRoute route, Bases source, JournalIntervals intervals, Runnable onCompared) {
        this.store = route.folder().id();
        this.uploader = new SegmentUploader(route, source.journal());
        var mirror = new StoreMirror(route, uploader, source);
        var baseUploader = new BaseUploader(route, uploader, source);
        Reporter reporter = source.reporter();
        Duration pause = Collections.min(List.of(intervals.flush(), LONGEST_PAUSE));
        this.segments = new RetryingWorker(
                () -> uploader.sendWaiting(this::oweARoll),
                intervals.upkeep(),
                new Retry("Sending changes to the store " + store, intervals.flush(), reporter));
        this.rolls = new RetryingWorker(
                () -> {
                    long covered = skipped.get();
                    delivered = mirror.compare(
                            segments::ask, Expiry.at(source.clock().instant(), intervals));
                    skipped.addAndGet(-covered);
                    onCompared.run();
                },
                intervals.upkeep(),
                new Retry("Keeping the chains in the store " + store, pause, reporter));
        this.bases = new RetryingWorker(
                () -> baseUploader.sendMissing(this::sendRolls),
                intervals.upkeep(),
                new Retry("Sending bases to the store " + store, LONGEST_PAUSE, reporter));
    }

    StoreId store() {
        return store;
    }

    void send(ChainNote note, SealedFile segment) {
        if (uploader.dropBacklog()) {
            rolls.ask();
        }
        uploader.add(note, segment);
        segments.ask();
    }

    void send(ClockStep step) {
        uploader.add(step);
        segments.ask();
    }

    private void oweARoll() {
        skipped.incrementAndGet();
        sendRolls();
    }

    boolean has(Chain chain) {
        return delivered.contains(chain.id());
    }

    void sendRolls() {
        rolls.ask();
    }

    void compare() {
        rolls.ask();
        bases.ask();
    }

    boolean lacksChanges() {
        return !uploader.isIdle() || skipped.get() > 0;
    }

    @Override
    public void close() {
        List.of(segments, rolls, bases).forEach(RetryingWorker::close);
    }
}
