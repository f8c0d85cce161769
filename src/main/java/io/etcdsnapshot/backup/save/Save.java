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
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.StoreFormat;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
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
        return change.run(lock, changes -> {
            stores.local().create();
            stores.local().abortLeftovers();
            var keys = IncludedKeys.of(
                    stores.remote().stream()
                            .anyMatch(store -> stores.formatOf(store).includesKeys()),
                    self.keys());
            try (var capture = new Capture(request, stores, scratch, judge, keys.bundle(), change::hold)) {
                switch (Attempt.of(() -> capture.from(datastore))) {
                    case Attempt.Succeeded<Capture.Taken>(var taken) ->
                        distribute(request, capture, taken, keys, changes);
                    // Wrong usage changes nothing, and that goes for the records too.
                    case Attempt.Failed<Capture.Taken>(var failure)
                    when failure.kind() == Failure.Kind.USAGE -> throw failure;
                    case Attempt.Failed<Capture.Taken>(var failure) ->
                        changes.notSaved(notSaved(capture.name().plain(), failure));
                }
            }
        });
    }

    /** The disk is pruned first, so that it cannot fill up while another store is slow. */
    private void distribute(
            Request request, Capture capture, Capture.Taken taken, IncludedKeys keys, ChangeLog changes) {
        taken.copy().ifPresent(copy -> changes.saved(copy, taken.marks()));
        if (!taken.summary().suspicions().isEmpty()) {
            changes.suspect(
                    taken.copy().map(Copy::name).orElse(taken.name()),
                    taken.summary().suspicions());
        }
        if (taken.copy().isEmpty()) {
            capture.outlast(taken.name());
        }
        prune.learn(taken.summary());
        change.leaveNode(changes);
        Summary judged = taken.judged().awaitsReading() ? finishJudging(taken, changes) : taken.summary();
        prune.learn(judged);
        Consumer<Store> settle = store -> {
            if (judged.compared() && !taken.summary().compared()) {
                changes.savedIn(store).ifPresent(copy -> noteComparison(copy, judged));
            }
            var _ = change.in(store, changes, () -> prune.afterSave(store, request.prune(), changes));
        };
        taken.copy().ifPresent(_ -> settle.accept(stores.local()));
        if (!awaitUploads(taken, keys, changes, settle) && taken.copy().isEmpty()) {
            reporter.warn("Keeping the snapshot as " + stores.local().path(taken.name()) + ", because a store failed.");
            // A copy without the lock is better than none.
            var _ = Attempt.failureOf(() -> change.hold(stores.local()));
            // The disk must not fill up with such copies while a store stays down.
            Attempt.failureOf(() -> changes.saved(capture.keepOnDisk(taken), taken.marks()))
                    .ifPresentOrElse(changes::failed, () -> settle.accept(stores.local()));
        }
    }

    /** Returns whether every store has got its copy. */
    private boolean awaitUploads(Capture.Taken taken, IncludedKeys keys, ChangeLog changes, Consumer<Store> settle) {
        var failed = new HashSet<Store>();
        taken.uploads()
                .asTheyEnd(
                        store -> changes.announce(store, stores.formatOf(store).nameFor(taken.name())),
                        (store, upload) -> {
                            StoreFormat terms = stores.formatOf(store);
                            changes.await(store, terms.nameFor(taken.name()), taken.marks(), clock.instant(), upload)
                                    .ifPresent(copy -> keys.account(store, terms, copy, changes, reporter));
                            if (changes.hasFailed(store)) {
                                failed.add(store);
                            }
                            settle.accept(store);
                        });
        return failed.isEmpty();
    }

    /** Earlier copies are read only now that this one is safe. */
    private Summary finishJudging(Capture.Taken taken, ChangeLog changes) {
        Judge.Judged judged = judge.afterReading(taken.name(), taken.summary());
        judged.warnings().forEach(reporter::warn);
        lossIn(judged.summary()).ifPresent(why -> changes.suspect(taken.name(), List.of(why)));
        return judged.summary();
    }

    private static Optional<Suspicion> lossIn(Summary judged) {
        return judged.suspicions().stream()
                .filter(each -> each.kind() == Suspicion.Kind.SHRUNK)
                .findFirst();
    }

    private void noteComparison(Copy copy, Summary judged) {
        StoredCopy stored = catalog.get(copy);
        reporter.attempt("the summary of " + stored, stored::summary)
                .orElse(Optional.empty())
                .ifPresent(summary -> stored.remember(summary.compared(lossIn(judged))));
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
