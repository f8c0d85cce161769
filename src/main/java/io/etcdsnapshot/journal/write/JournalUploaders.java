package io.etcdsnapshot.journal.write;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.journal.format.SegmentFile;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** All the work that goes on beside the following: each store's, and looking after the chains on the disk. */
final class JournalUploaders implements AutoCloseable {
    /** How long a journal that is stopping waits for the stores. */
    private static final Duration LAST_CALL = Duration.ofSeconds(5);

    private static final Duration LONGEST_PAUSE_FOR_BASES = Duration.ofMinutes(1);

    private record Lanes(JournalUploader uploader, RetryingWorker segments, RetryingWorker bases) {}

    private final JournalDisk journal;
    private final JournalIntervals intervals;
    private final Clock clock;
    private final Reporter reporter;
    private final List<Lanes> stores;
    private final RetryingWorker expiry;

    JournalUploaders(Bases bases, List<JournalUploader.Route> routes, JournalIntervals intervals) {
        this.journal = bases.journal();
        this.intervals = intervals;
        this.clock = bases.clock();
        this.reporter = bases.reporter();
        this.stores = routes.stream()
                .map(route -> lanesOf(new JournalUploader(route, bases)))
                .toList();
        this.expiry = new RetryingWorker(
                this::expire, intervals.upkeep(), new Retry("Removing old chains", intervals.upkeep(), reporter));
    }

    private Lanes lanesOf(JournalUploader uploader) {
        String store = "the store " + uploader.store();
        var segments = new RetryingWorker(
                uploader::sendSegments,
                intervals.upkeep(),
                new Retry("Sending changes to " + store, intervals.flush(), reporter));
        var bases = new RetryingWorker(
                () -> uploader.compare(segments::ask, Expiry.at(clock.instant(), intervals)),
                intervals.upkeep(),
                new Retry("Keeping the chains in " + store, LONGEST_PAUSE_FOR_BASES, reporter));
        return new Lanes(uploader, segments, bases);
    }

    private void expire() {
        List<Chain> chains = journal.chains();
        JournalDisk.broken(chains)
                .filter(journal::markSpoiled)
                .ifPresent(
                        id -> reporter.warn(
                                "Part of the chain " + journal.folder().location(id.toString())
                                        + " is missing or damaged. If it is the newest, a new one begins; `etcd-snapshot verify` tells more."));
        for (Chain chain : Expiry.at(clock.instant(), intervals).among(chains)) {
            chain.remove();
            reporter.info("Removed the chain " + chain.location() + ", which is older than --keep.");
        }
    }

    void send(ChainNote note, SegmentFile.Sealed file) {
        for (Lanes lanes : stores) {
            if (!lanes.uploader().add(note, file)) {
                lanes.bases().ask();
            }
            lanes.segments().ask();
        }
    }

    /** For when the disk has something new that was not given to {@link #send}. */
    void compare() {
        expiry.ask();
        stores.forEach(lanes -> lanes.bases().ask());
    }

    @Override
    public void close() {
        Interrupted.despite(() -> {
            long start = System.nanoTime();
            while (behind().findAny().isPresent() && System.nanoTime() - start < LAST_CALL.toNanos()) {
                Interrupted.sleep(Duration.ofMillis(20));
            }
        });
        behind().forEach(store ->
                reporter.warn("The store " + store + " lacks the last changes. They are sent at the next start."));
        Stream.concat(Stream.of(expiry), stores.stream().flatMap(lanes -> Stream.of(lanes.segments(), lanes.bases())))
                .forEach(RetryingWorker::close);
    }

    private Stream<StoreId> behind() {
        return stores.stream()
                .map(Lanes::uploader)
                .filter(not(JournalUploader::hasSentAll))
                .map(JournalUploader::store);
    }
}
