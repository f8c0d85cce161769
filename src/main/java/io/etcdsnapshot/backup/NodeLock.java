package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.config.NodeDatastore;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.etcd.Outage;
import io.etcdsnapshot.os.DirectoryLock;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.local.LocalStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The lock that a command holds while it changes anything.
 *
 * @param warmUp starts the clients that a change will need, once it is clear that there may be one
 */
public record NodeLock(Node node, LocalStore local, Duration limit, Runnable warmUp, Reporter reporter) {

    void requireDirectories() {
        node.requirePlaceForSnapshots();
        local.requireDirectory();
    }

    DirectoryLock acquire() {
        return acquire(new WaitLimit(limit, reporter));
    }

    /**
     * Takes this node's lock on another store, which has one of its own so that it cannot hold up the next save. Empty if there is
     * no room for that lock, since a node whose disk is full must still be able to work.
     */
    Optional<DirectoryLock> acquire(Store store, Duration patience) {
        Path directory = node.notesOn(store.address());
        try {
            PrivateFiles.createDirectories(directory);
        } catch (IOException e) {
            reporter.debug(Failure.cannot("create", directory, e).sentence());
            return Optional.empty();
        }
        return Optional.of(new WaitLimit(patience, reporter)
                .lock(
                        directory,
                        new BackupEvent.WaitingForStore(store.id(), patience),
                        "an earlier command of this node is still at work in " + store.prefix()));
    }

    /**
     * Takes the lock once there is an etcd to ask. A starting server respects no lock, so this only looks at its
     * directory, and does not hold the lock while it waits.
     *
     * <p>A server that is still being built when the time is up makes this fail as busy. One that is merely down does
     * not: the caller then finds it down, and fails and records that.
     *
     * @param missing what the server has yet to make
     */
    public DirectoryLock acquireOnceEtcdIsUp(Supplier<Optional<String>> missing, NodeDatastore etcd) {
        var wait = new WaitLimit(limit, reporter);
        var waiting = new BackupEvent.WaitingForServer(limit);
        local.requireDirectory();
        boolean starting = false;
        while (true) {
            Optional<String> obstacle = missing.get();
            if (obstacle.isEmpty() && starting) {
                obstacle = whySilent(etcd);
            }
            if (obstacle.isPresent()) {
                starting = true;
                wait.pause(waiting, "etcd is not ready, because the server is still starting (" + obstacle.get() + ")");
                continue;
            }
            DirectoryLock lock = acquire(wait);
            // The lock's last holder may have been resetting the cluster. The next round tells of any failure.
            boolean built =
                    Attempt.of(missing).value().filter(Optional::isEmpty).isPresent();
            if (built && !(wait.hasTimeLeft() && isDown(etcd))) {
                return lock;
            }
            // A server's start may itself be waiting for the lock.
            lock.close();
            if (built) {
                wait.awaitEndOf(() -> isDown(etcd), waiting);
            }
        }
    }

    /** An etcd that dies as we ask hangs up, just as one that refuses our certificate. A second look tells which. */
    private static boolean isDown(NodeDatastore etcd) {
        return troubleWithOwnMember(etcd)
                .flatMap(first -> Outage.explains(first) ? Optional.of(first) : troubleWithOwnMember(etcd))
                .filter(Outage::explains)
                .isPresent();
    }

    /** An open port is not enough, because etcd opens it long before it answers. */
    private static Optional<Failure> troubleWithOwnMember(NodeDatastore etcd) {
        return Attempt.failureOf(() -> {
            if (etcd.isDiscovered()) {
                etcd.requireAnswer();
            }
        });
    }

    private static Optional<String> whySilent(NodeDatastore etcd) {
        try {
            etcd.requireAnswer();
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
        return wait.lock(target);
    }
}
