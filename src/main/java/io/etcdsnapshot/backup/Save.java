package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.etcd.EtcdClient;
import io.etcdsnapshot.records.RecentChanges;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suffix;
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
     */
    public record Request(String series, List<Suffix> suffixes, boolean prune) {}

    private final EtcdClient etcd;
    private final Supplier<Optional<String>> missingForEtcd;
    private final Stores stores;
    private final NodeIdentity self;
    private final NodeLock lock;
    private final Prune prune;
    private final RecordUpdate records;
    private final Clock clock;
    private final Reporter reporter;

    /** @param missingForEtcd what a starting server has yet to make */
    public Save(
            EtcdClient etcd,
            Supplier<Optional<String>> missingForEtcd,
            Stores stores,
            NodeIdentity self,
            NodeLock lock,
            Prune prune,
            RecordUpdate records,
            Clock clock,
            Reporter reporter) {
        this.etcd = etcd;
        this.missingForEtcd = missingForEtcd;
        this.stores = stores;
        this.self = self;
        this.lock = lock;
        this.prune = prune;
        this.records = records;
        this.clock = clock;
        this.reporter = reporter;
    }

    public Outcome run(Request request) {
        try (var _ = lock.acquireOnceEtcdIsUp(missingForEtcd, etcd)) {
            stores.local().create();
            stores.local().sweep(request.series(), self.name(), clock.instant());
            var changes = new ChangeLog(reporter, false);
            var capture = new Capture(request, stores, self, clock, reporter);
            switch (Attempt.of(() -> save(capture, changes))) {
                case Attempt.Succeeded<SnapshotName>(var name) -> prune.afterSave(name, request.prune(), changes);
                // Wrong usage changes nothing, and that goes for the records too.
                case Attempt.Failed<SnapshotName>(var failure)
                when failure.kind() == Failure.Kind.USAGE -> throw failure;
                case Attempt.Failed<SnapshotName>(var failure) ->
                    changes.notSaved(notSaved(capture.name().plain(), failure));
            }
            records.after(changes.recent(), changes.outcome().failures());
            return changes.outcome();
        }
    }

    /** Fails only if there is no local copy. */
    private SnapshotName save(Capture capture, ChangeLog changes) {
        Capture.Taken taken = etcd.use(capture::takeUnderFreeName);
        SnapshotName name = taken.copy().name();
        try (ParallelUploads uploads = taken.uploads()) {
            changes.saved(taken.copy(), taken.marks());
            uploads.forEach((store, upload) -> changes.upload(store, name, taken.marks(), clock.instant(), upload));
        }
        return name;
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
