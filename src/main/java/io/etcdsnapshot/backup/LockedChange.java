package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.DataDir;
import io.etcdsnapshot.distribution.DirectoryLock;
import io.etcdsnapshot.distribution.Readiness;
import io.etcdsnapshot.distribution.WaitLimit;
import io.etcdsnapshot.etcd.Etcd;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.s3.UploadNotes;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** What a command passes before it changes anything. */
final class LockedChange {
    private static final String SERVER = "the server to finish starting etcd";

    /** Runs {@code work} under the lock, then brings the records up to date. A dry run only reads, so does neither. */
    static Outcome change(Resources resources, boolean dryRun, Consumer<ChangeLog> work) {
        var ledger = new ChangeLog(resources.log(), dryRun);
        if (dryRun) {
            requireDirectories(resources);
            work.accept(ledger);
            return ledger.outcome();
        }
        try (var _ = lock(resources)) {
            work.accept(ledger);
            if (resources.usesS3() && !ledger.hasFailed(Storage.S3)) {
                Attempt.of(resources::uploadNotes).value().ifPresent(UploadNotes::abortLeftovers);
            }
            Reconcile.after(resources, ledger);
        }
        return ledger.outcome();
    }

    static DirectoryLock lock(Resources resources) {
        return lock(resources, patience(resources));
    }

    /**
     * Takes the lock once there is an etcd to ask. A starting server respects no lock, so this only looks at its
     * directory, and does not hold the lock while it waits.
     */
    static DirectoryLock lockOnceEtcdIsUp(Resources resources) {
        WaitLimit patience = patience(resources);
        Optional<DataDir> data =
                resources.node().server().filter(_ -> resources.settings().discoversEtcd());
        Supplier<Optional<String>> missing =
                () -> data.flatMap(directory -> Readiness.missing(resources.node(), directory));
        resources.local().requireDirectory();
        boolean starting = false;
        while (true) {
            Optional<String> obstacle = missing.get();
            if (obstacle.isEmpty() && starting) {
                obstacle =
                        Attempt.failureOf(() -> resources.askEtcd(Etcd::status)).map(Failure::problem);
            }
            if (obstacle.isEmpty()) {
                DirectoryLock lock = lock(resources, patience);
                // The lock's last holder may have been resetting the cluster.
                if (Attempt.of(missing).value().filter(Optional::isEmpty).isPresent()) {
                    return lock;
                }
                lock.close();
            } else {
                starting = true;
                patience.waitFor(
                        SERVER, "etcd is not ready, because the server is still starting (" + obstacle.get() + ")");
            }
        }
    }

    private static DirectoryLock lock(Resources resources, WaitLimit patience) {
        requireDirectories(resources);
        resources.warmUp();
        Path target = resources.node().lockTarget();
        if (target.equals(resources.local().directory())) {
            resources.local().create();
        }
        return DirectoryLock.acquire(target, patience);
    }

    private static void requireDirectories(Resources resources) {
        if (resources.node().snapshotDir().isDefault()) {
            resources.node().requireDataDir();
        }
        resources.local().requireDirectory();
    }

    private static WaitLimit patience(Resources resources) {
        return new WaitLimit(resources.settings().patience(), resources.log());
    }

    private LockedChange() {}
}
