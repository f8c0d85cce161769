package io.etcdsnapshot.journal.write;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.catalog.Baseline;
import io.etcdsnapshot.database.ChangeSource;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.database.Watch;
import io.etcdsnapshot.journal.format.Chain;
import io.etcdsnapshot.journal.format.ChainId;
import io.etcdsnapshot.journal.format.ChainNote;
import io.etcdsnapshot.journal.format.Item;
import io.etcdsnapshot.journal.format.Position;
import io.etcdsnapshot.journal.format.Segment;
import io.etcdsnapshot.journal.format.SegmentFile;
import io.etcdsnapshot.kube.object.Heartbeats;
import java.time.Duration;
import java.util.Optional;

/** The chain that is being written. When it is time, this begins the next, whose base is taken while the changes go on. */
final class CurrentChain implements AutoCloseable {
    /** Changes beyond this, or beyond a quarter of the base, make a moment slow to build and too large for etcd's quota. */
    private static final long MOST_BYTES = 256 << 20;

    /** Until their chain is finished, each batch of them takes a request of its own. */
    private static final int MOST_SEGMENTS = 20_000;

    /** Of a chain that an earlier run has written, only the compressed size is known. */
    private static final int USUAL_RATIO = 4;

    private final Bases bases;
    private final JournalDisk journal;
    private final JournalIntervals intervals;
    private final JournalWorkers workers;
    private final Retry retry;
    private final Heartbeats heartbeats = new Heartbeats();

    private ChainId id;
    private ChainNote note;
    private Recorder recorder;
    private Optional<Chain.Base> base = Optional.empty();

    /** By the newest base that there has been. */
    private boolean isKubernetes;

    private Optional<Task<Attempt<Chain.Base>>> taking = Optional.empty();
    private long nextAttempt = System.nanoTime();
    private long bytes;

    /** Of the chain before. Until this one has its base, a moment is built from that one's, with the changes of both. */
    private long inheritedBytes;

    private long segments;

    /**
     * Whether it is of an earlier format, or its base is from before the cluster had an id, or is a suspect one of an earlier run,
     * whose loss may have been accepted since.
     */
    private boolean outdated;

    /** @param retry that of taking a base */
    CurrentChain(JournalDisk.Open open, Bases bases, JournalIntervals intervals, JournalWorkers workers, Retry retry) {
        this.bases = bases;
        this.journal = bases.journal();
        this.intervals = intervals;
        this.workers = workers;
        this.retry = retry;
        this.id = open.chain().id();
        this.note = open.note();
        restOn(open.chain().usableBase());
        this.outdated = note.version() < ChainNote.VERSION
                || base.filter(not(Chain.Base::isGood)).isPresent();

        this.segments =
                open.next().number() - open.chain().segments().getFirst().name().first();
        this.bytes = USUAL_RATIO
                * open.chain().segments().stream().mapToLong(SegmentFile::size).sum();
        this.recorder = recorderFrom(open.next());
    }

    private Recorder recorderFrom(Segment.Header next) {
        return new Recorder(journal, id, next, intervals.sealAfter(), this::canWait, System::nanoTime, this::sealed);
    }

    /** In any other etcd, a key may mean anything. */
    private boolean canWait(Revision revision) {
        return isKubernetes && heartbeats.isOnlyHeartbeats(revision);
    }

    private void restOn(Optional<Chain.Base> found) {
        base = found;
        found.ifPresent(
                known -> isKubernetes = known.stored().origin().cluster().isKubernetes());
    }

    private void sealed(JournalDisk.Sealing sealing) {
        segments++;
        bytes += sealing.segment().size();
        workers.send(note, sealing.file());
    }

    ChainId id() {
        return id;
    }

    Position position() {
        return recorder.position();
    }

    void add(Item item) {
        recorder.add(item);
        // A base tells whose the moments behind it are, and this is where a cluster gets its id.
        outdated |= item instanceof Item.Arrival(var revision, var _)
                && (base.isEmpty() || !isKubernetes)
                && revision.effects().stream()
                        .anyMatch(effect -> effect.version() == 1
                                && KeyPrefix.ofKubeSystem(effect.key()).isPresent());
    }

    /** As {@link JournalWorkers#noteSteps}. */
    Optional<String> noteSteps() {
        return workers.noteSteps(id, position().revision());
    }

    void requireRoom(long databaseSize) {
        workers.requireRoom(databaseSize, bytes + (base.isEmpty() ? inheritedBytes : 0));
    }

    /** As {@link Recorder#tend}. */
    Duration tend() {
        return recorder.tend();
    }

    /** Called about once a second. */
    void renewBase(ChangeSource etcd, Watch watch, long databaseSize) {
        taking.flatMap(task -> task.join(Duration.ofNanos(1))).ifPresent(this::finished);
        if (taking.isPresent() || System.nanoTime() - nextAttempt < 0) {
            return;
        } else if (base.filter(known -> isDue(known, databaseSize)).isPresent()) {
            beginNext();
        }
        if (base.isEmpty()) {
            ChainId chain = id;
            taking = Optional.of(Task.start(() -> Attempt.of(() -> take(etcd, watch, chain))));
        }
    }

    private boolean isDue(Chain.Base known, long databaseSize) {
        return position().revision() >= known.revision()
                && (outdated
                        || journal.isRetired(id)
                        // Its keys may be coming back.
                        || (!known.isGood() && position().revision() > 2 * known.revision() + Baseline.MANY_KEYS)
                        || segments >= MOST_SEGMENTS
                        || bytes >= Math.max(MOST_BYTES, databaseSize / 4)
                        || (position().revision() > known.revision()
                                && !known.time()
                                        .plus(intervals.baseEvery())
                                        .isAfter(position().until())));
    }

    private void beginNext() {
        Segment.Header next = recorder.seal();
        id = ChainId.fresh(bases.clock().instant(), journal.node());
        note = note.next();
        base = Optional.empty();
        outdated = false;
        segments = 0;
        inheritedBytes = bytes;
        bytes = 0;
        journal.note(id, note);
        JournalDisk.Sealing first = journal.storeEmpty(id, next);
        recorder = recorderFrom(first.segment().next());
        sealed(first);
    }

    private Chain.Base take(ChangeSource etcd, Watch watch, ChainId chain) {
        try (Bases.Taken taken = bases.take(etcd)) {
            if (!watch.isOpen()) {
                throw Failure.of("the connection broke meanwhile, so the snapshot may be of another history");
            }
            return bases.publish(taken, chain);
        }
    }

    private void finished(Attempt<Chain.Base> attempt) {
        taking = Optional.empty();
        restOn(attempt.value());
        attempt.failure()
                .ifPresentOrElse(
                        failure -> nextAttempt =
                                System.nanoTime() + retry.failed(failure).toNanos(),
                        () -> {
                            retry.succeeded();
                            workers.compare();
                        });
    }

    @Override
    public void close() {
        try (Recorder _ = recorder) {
            taking.ifPresent(task -> {
                task.cancelAndWait(Duration.ofSeconds(2));
                workers.compare(); // It may just have finished.
            });
        }
    }
}
