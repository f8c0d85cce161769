package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.etcd.EtcdClient;
import io.etcdsnapshot.etcd.EtcdConnection;
import io.etcdsnapshot.os.DirectoryLock;
import io.etcdsnapshot.store.local.LocalStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/** The lock that a command holds while it changes anything. */
public final class NodeLock {
    private final Node node;
    private final LocalStore local;
    private final Duration limit;
    private final Runnable warmUp;
    private final Reporter reporter;

    /** @param warmUp starts the clients that a change will need, once it is clear that there may be one */
    public NodeLock(Node node, LocalStore local, Duration limit, Runnable warmUp, Reporter reporter) {
        this.node = node;
        this.local = local;
        this.limit = limit;
        this.warmUp = warmUp;
        this.reporter = reporter;
    }

    void requireDirectories() {
        node.requirePlaceForSnapshots();
        local.requireDirectory();
    }

    DirectoryLock acquire() {
        return acquire(new WaitLimit(limit, reporter));
    }

    /**
     * Takes the lock once there is an etcd to ask. A starting server respects no lock, so this only looks at its
     * directory, and does not hold the lock while it waits.
     *
     * @param missing what the server has yet to make
     */
    DirectoryLock acquireOnceEtcdIsUp(Supplier<Optional<String>> missing, EtcdClient etcd) {
        var wait = new WaitLimit(limit, reporter);
        local.requireDirectory();
        boolean starting = false;
        while (true) {
            Optional<String> obstacle = missing.get();
            if (obstacle.isEmpty() && starting) {
                obstacle = whySilent(etcd);
            }
            if (obstacle.isPresent()) {
                starting = true;
                wait.pause(
                        new BackupEvent.WaitingForServer(limit),
                        "etcd is not ready, because the server is still starting (" + obstacle.get() + ")");
                continue;
            }
            DirectoryLock lock = acquire(wait);
            // The lock's last holder may have been resetting the cluster. The next round tells of any failure.
            if (Attempt.of(missing) instanceof Attempt.Succeeded<Optional<String>>(var now) && now.isEmpty()) {
                return lock;
            }
            lock.close();
        }
    }

    private static Optional<String> whySilent(EtcdClient etcd) {
        try {
            var _ = etcd.use(EtcdConnection::status);
            return Optional.empty();
        } catch (Failure e) {
            if (e.kind() == Failure.Kind.USAGE) {
                throw e;
            }
            return Optional.of(e.problem());
        }
    }

    private DirectoryLock acquire(WaitLimit wait) {
        requireDirectories();
        warmUp.run();
        Path target = node.lockTarget();
        if (target.equals(local.directory())) {
            local.create();
        }
        while (true) {
            Optional<DirectoryLock> lock = DirectoryLock.tryAcquire(target);
            if (lock.isPresent()) {
                return lock.get();
            }
            wait.pause(new BackupEvent.WaitingForLock(target, limit), "another process holds the lock on " + target);
        }
    }
}
