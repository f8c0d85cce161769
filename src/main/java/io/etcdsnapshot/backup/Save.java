package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.etcd.EtcdClient;
import io.etcdsnapshot.records.RecentChanges;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Stores;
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

    private final EtcdClient etcd;
    private final Supplier<Optional<String>> missingForEtcd;
    private final Stores stores;
    private final CopyChecker checker;
    private final NodeIdentity self;
    private final NodeLock lock;
    private final Prune prune;
    private final LockedChange change;
    private final Clock clock;
    private final Reporter reporter;

    /** @param missingForEtcd what a starting server has yet to make */
    public Save(
            EtcdClient etcd,
            Supplier<Optional<String>> missingForEtcd,
            Stores stores,
            CopyChecker checker,
            NodeIdentity self,
            NodeLock lock,
            Prune prune,
            LockedChange change,
            Clock clock,
            Reporter reporter) {
        this.etcd = etcd;
        this.missingForEtcd = missingForEtcd;
        this.stores = stores;
        this.checker = checker;
        this.self = self;
        this.lock = lock;
        this.prune = prune;
        this.change = change;
        this.clock = clock;
        this.reporter = reporter;
    }

    public Outcome run(Request request) {
        try (var _ = lock.acquireOnceEtcdIsUp(missingForEtcd, etcd)) {
            stores.local().create();
            stores.local().sweep(request.series(), self.name(), clock.instant());
            var changes = new ChangeLog(reporter, false);
            save(request, changes).ifPresent(taken -> prune.afterSave(taken.origin(), request.prune(), changes));
            change.finish(changes);
            return changes.outcome();
        }
    }

    /** Empty if there is no local copy. */
    private Optional<Summary> save(Request request, ChangeLog changes) {
        try (var capture = new Capture(request, stores, checker, self, clock, reporter)) {
            switch (Attempt.of(() -> capture.from(etcd))) {
                case Attempt.Succeeded<Capture.Taken>(var taken) -> {
                    changes.saved(taken.copy(), taken.marks());
                    if (!taken.summary().suspicions().isEmpty()) {
                        changes.suspect(taken.copy().name(), taken.summary().suspicions());
                    }
                    taken.uploads()
                            .forEach((store, upload) ->
                                    changes.upload(store, taken.name(), taken.marks(), clock.instant(), upload));
                    return Optional.of(taken.summary());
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

    private RecentChanges.NotSaved notSaved(SnapshotName name, Failure cause) {
        return new RecentChanges.NotSaved(
                stores.local().id(),
                name,
                name.time().orElseThrow(),
                self.cluster().get().extraMetadata(),
                cause);
    }
}
