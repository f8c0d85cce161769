package io.etcdsnapshot.backup.save;

import io.etcdsnapshot.backup.ChangeLog;
import io.etcdsnapshot.backup.IncludedKeys;
import io.etcdsnapshot.backup.LockedChange;
import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.backup.prune.Prune;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.Judge;
import io.etcdsnapshot.catalog.NodeIdentity;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.database.Datastore;
import io.etcdsnapshot.os.DirectoryLock;
import io.etcdsnapshot.records.RecentChanges;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.store.StoreFormat;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Takes a snapshot: one pass from etcd to disk, with the uploads following close behind. */
public final class Save {
    /**
     * What to save.
     *
     * @param suffixes those of the codecs to apply
     * @param prune whether to prune every store afterwards, and not only those whose policy says so
     * @param accept whether a loss of most keys was meant
     */
    public record Request(String series, List<Suffix> suffixes, boolean prune, boolean accept) {}

    private final Datastore datastore;
    private final Catalog catalog;
    private final Stores stores;
    private final ScratchSpace scratch;
    private final Judge judge;
    private final NodeIdentity self;
    private final Supplier<DirectoryLock> lock;
    private final Prune prune;
    private final LockedChange change;
    private final Clock clock;
    private final Reporter reporter;

    /** @param lock takes this node's, once there is a datastore to ask */
    public Save(
            Datastore datastore,
            Catalog catalog,
            ScratchSpace scratch,
            Judge judge,
            Supplier<DirectoryLock> lock,
            Prune prune,
            LockedChange change,
            Clock clock,
            Reporter reporter) {
        this.datastore = datastore;
        this.catalog = catalog;
        this.stores = catalog.stores();
        this.scratch = scratch;
        this.judge = judge;
        this.self = judge.self();
        this.lock = lock;
        this.prune = prune;
        this.change = change;
        this.clock = clock;
        this.reporter = reporter;
    }

    public Outcome run(Request request) {
        try (var _ = lock.get()) {
            stores.local().create();
            stores.local().abortLeftovers();
            var changes = new ChangeLog(reporter, false);
            save(request, changes)
                    .ifPresent(taken -> prune.afterSave(
                            taken.compared() ? taken.origin() : taken.unsettledOrigin(), request.prune(), changes));
            change.finish(changes);
            return changes.outcome();
        }
    }

    /** Empty if no snapshot could be taken. */
    private Optional<Summary> save(Request request, ChangeLog changes) {
        var keys = IncludedKeys.of(
                stores.remote().stream()
                        .anyMatch(store -> stores.formatOf(store).includesKeys()),
                self.keys());
        try (var capture = new Capture(request, stores, scratch, judge, keys.bundle())) {
            switch (Attempt.of(() -> capture.from(datastore))) {
                case Attempt.Succeeded<Capture.Taken>(var taken) -> {
                    distribute(capture, taken, keys, changes);
                    return Optional.of(
                            taken.judged().awaitsReading() ? finishJudging(taken, changes) : taken.summary());
                }
                // Wrong usage changes nothing, and that goes for the records too.
                case Attempt.Failed<Capture.Taken>(var failure)
                when failure.kind() == Failure.Kind.USAGE -> throw failure;
                case Attempt.Failed<Capture.Taken>(var failure) -> {
                    changes.notSaved(notSaved(capture.name().plain(), failure));
                    return Optional.empty();
                }
            }
        }
    }

    private void distribute(Capture capture, Capture.Taken taken, IncludedKeys keys, ChangeLog changes) {
        taken.copy().ifPresent(copy -> changes.saved(copy, taken.marks()));
        if (!taken.summary().suspicions().isEmpty()) {
            changes.suspect(
                    taken.copy().map(Copy::name).orElse(taken.name()),
                    taken.summary().suspicions());
        }
        taken.uploads().forEach((store, upload) -> {
            StoreFormat terms = stores.formatOf(store);
            changes.upload(store, terms.nameFor(taken.name()), taken.marks(), clock.instant(), upload)
                    .filter(_ -> terms.includesKeys())
                    .ifPresent(copy -> keys.account(store, copy, changes, reporter));
        });
        if (taken.copy().isPresent()) {
            return;
        } else if (stores.remote().stream().noneMatch(changes::hasFailed)) {
            capture.outlast(taken.name());
            return;
        }
        reporter.warn("Keeping the snapshot as " + stores.local().path(taken.name()) + ", because a store failed.");
        Attempt.failureOf(() -> changes.saved(capture.keepOnDisk(taken), taken.marks()))
                .ifPresent(changes::failed);
    }

    /** Earlier copies are read only now that this one is safe. */
    private Summary finishJudging(Capture.Taken taken, ChangeLog changes) {
        Judge.Judged judged = judge.afterReading(taken.name(), taken.summary());
        judged.warnings().forEach(reporter::warn);
        Optional<Suspicion> loss = judged.summary().suspicions().stream()
                .filter(each -> each.kind() == Suspicion.Kind.SHRUNK)
                .findFirst();
        if (judged.summary().compared()) {
            for (Copy copy : changes.outcome().saved()) {
                StoredCopy stored = catalog.get(copy);
                reporter.attempt("the summary of " + stored, stored::summary)
                        .orElse(Optional.empty())
                        .ifPresent(summary -> stored.remember(summary.compared(loss)));
            }
        }
        loss.ifPresent(why -> changes.suspect(taken.name(), List.of(why)));
        return judged.summary();
    }

    private RecentChanges.NotSaved notSaved(SnapshotName name, Failure cause) {
        return new RecentChanges.NotSaved(
                stores.local().id(),
                name,
                name.time().orElseThrow(),
                self.cluster().get().extraMetadata(),
                cause);
    }
}
