package io.etcdsnapshot.backup.save;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import io.etcdsnapshot.backup.BackupEvent;
import io.etcdsnapshot.backup.Shipment;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Handover;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Judge;
import io.etcdsnapshot.catalog.NodeIdentity;
import io.etcdsnapshot.catalog.Received;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.database.Datastore;
import io.etcdsnapshot.database.SnapshotSource;
import io.etcdsnapshot.format.Format;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.local.LocalStore;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gets the best snapshot that the members will give, and makes it a local copy. A suspect one is held while others are tried. */
final class Capture implements AutoCloseable {
    /**
     * A snapshot that is whole and checked.
     *
     * @param copy on stable storage; absent if only other stores are to have one
     * @param name that of its uploads, which the local copy may have had to give up
     * @param uploads under way until the capture is closed
     */
    record Taken(Optional<Copy> copy, SnapshotName name, Marks marks, Judge.Judged judged, ParallelUploads uploads) {
        Summary summary() {
            return judged.summary();
        }
    }

    private record Held(Draft draft, Judge.Judged judged) {
        Summary summary() {
            return judged.summary();
        }

        /** Whether even its worst suspicion is milder than one of this kind. */
        boolean isMilderThan(Suspicion.Kind kind) {
            return summary().suspicions().stream().allMatch(each -> each.kind().compareTo(kind) < 0);
        }

        boolean isBetterThan(Held other) {
            return other.summary().suspicions().stream().anyMatch(each -> isMilderThan(each.kind()));
        }
    }

    private final Save.Request request;
    private final Stores stores;
    private final ScratchSpace scratch;
    private final NodeIdentity self;

    private final Optional<KeyBundle> keys;
    private final Consumer<Store> lock;
    private final Judge judge;
    private final Clock clock;
    private final Reporter reporter;
    private SnapshotName name;
    private @Nullable Held best;

    Capture(
            Save.Request request,
            Stores stores,
            ScratchSpace scratch,
            Judge judge,
            Optional<KeyBundle> keys,
            Consumer<Store> lock) {
        this.lock = lock;
        this.request = request;
        this.stores = stores;
        this.scratch = scratch;
        this.judge = judge;
        this.self = judge.self();
        this.keys = keys;
        this.clock = judge.clock();
        this.reporter = judge.reporter();
        this.name = nameForNow();
        judge.baselines().start();
    }

    /** The name of the latest attempt. */
    SnapshotName name() {
        return name;
    }

    Taken from(Datastore datastore) {
        while (true) {
            try {
                datastore.offerEach(this::tryMember);
            } catch (Failure e) {
                if (best == null) {
                    throw e;
                }
                reporter.debug("Keeping the snapshot that we have: " + e.sentence());
            }
            Held chosen = requireNonNull(best);
            Draft draft = chosen.draft();
            var marks =
                    new Marks(chosen.summary().origin(), self.cluster().get().extraMetadata());
            ParallelUploads uploads = draft.uploads();
            Optional<Copy> copy = Optional.empty();
            if (keepsLocalCopy()) {
                copy = stores.local().publish(draft.file(), draft.name(), marks, chosen.summary());
            } else {
                draft.file().finishUnnamed(chosen.summary());
            }
            if (copy.isPresent() || !keepsLocalCopy()) {
                chosen.judged().warnings().forEach(reporter::warn);
                return new Taken(copy, draft.name(), marks, chosen.judged(), uploads);
            }
            // The server takes no lock, and took the name while we streamed.
            discardBest();
        }
    }

    private boolean keepsLocalCopy() {
        return stores.isChosen(stores.local());
    }

    /** Makes a local copy after all, of a snapshot that was taken without one. */
    Copy keepOnDisk(Taken taken) {
        return stores.local()
                .publish(requireNonNull(best).draft().file(), taken.name(), taken.marks(), taken.summary())
                .orElseThrow(
                        () -> Failure.of("the server has meanwhile saved a snapshot of its own as " + taken.name()));
    }

    /** No file on disk keeps the next save from choosing the same name, so this waits until its second is over. */
    void outlast(SnapshotName taken) {
        Duration left =
                Duration.between(clock.instant(), taken.time().orElseThrow().plusMillis(500));
        if (left.isPositive() && left.toSeconds() <= 1) {
            Interrupted.sleep(left);
        }
    }

    private Optional<Failure> tryMember(SnapshotSource etcd, boolean current) {
        if (best != null) {
            // A member without a leader can do better only than a loss of keys, or damage.
            if (!current && best.isMilderThan(Suspicion.Kind.SHRUNK)) {
                return Optional.empty();
            }
            best.draft().callOffUploads();
        }
        Held next = take(etcd, current);
        if (best == null || next.isBetterThan(best)) {
            discardBest();
            best = next;
        } else {
            next.draft().close();
        }
        return Optional.of(next.summary().suspicions())
                .filter(not(List::isEmpty))
                .map(suspicions ->
                        Failure.of("the snapshot from " + etcd + " is suspect: " + Suspicion.clause(suspicions)));
    }

    private Held take(SnapshotSource etcd, boolean current) {
        LocalStore local = stores.local();
        name = freeName();
        Format format = Format.of(name);
        try (SnapshotSource.Stream stream = etcd.snapshot()) {
            // The room is checked again as the file grows.
            local.requireRoom(format.smallestSize(stream.size()));
            reporter.report(
                    keepsLocalCopy()
                            ? new BackupEvent.Saving(local.path(name), stream.size(), etcd.toString())
                            : new BackupEvent.SavingElsewhere(name.plain(), stream.size(), etcd.toString()));
            Draft draft = draft(name, stream.size());
            return Handover.of(draft, () -> {
                Received received = draft.receive(stream, scratch, reporter);
                reporter.debug("The snapshot matches its checksum, "
                        + received.fingerprint().database().sha256());
                return new Held(draft, judge.judge(draft.name(), received, etcd, current, request.accept()));
            });
        }
    }

    private Draft draft(SnapshotName chosen, long size) {
        ScratchFile file = stores.local().stage(chosen, Format.of(chosen).largestSize(size));
        return new Draft(
                chosen,
                file,
                () -> new ParallelUploads(
                        stores.remote(),
                        new Shipment(chosen, file.growing(), size, stores, scratch, reporter),
                        this::marks,
                        keys,
                        lock));
    }

    /** Not that of the draft that is being held, since hidden files and uploads go by the name. */
    private SnapshotName freeName() {
        while (true) {
            SnapshotName next = nameForNow();
            if (!stores.local().isTaken(next)
                    && (best == null || !best.draft().name().equals(next))) {
                return next;
            }
            Interrupted.sleep(Duration.ofMillis(50));
        }
    }

    private SnapshotName nameForNow() {
        Instant nearestSecond = clock.instant().plusMillis(500).truncatedTo(ChronoUnit.SECONDS);
        return SnapshotName.of(request.series(), self.name(), nearestSecond, request.suffixes());
    }

    /** An upload needs these before the snapshot can be read. They wait for the API server, so the stream begins first. */
    private Marks marks() {
        return new Marks(
                self.origin(
                        self.ownEtcd()
                                ? self.served(EtcdIdentity.UNKNOWN)
                                : new ClusterId.Unknown(EtcdIdentity.UNKNOWN)),
                self.cluster().get().extraMetadata());
    }

    private void discardBest() {
        if (best != null) {
            best.draft().close();
            best = null;
        }
    }

    @Override
    public void close() {
        discardBest();
    }
}
