package io.etcdsnapshot.drill;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.os.DirectoryLock;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A private directory for one drill. It holds a cluster's Secrets, so one that a killed drill left is removed by the next. */
final class DrillDirectory implements AutoCloseable {
    private static final String PREFIX = "etcd-snapshot-drill-";

    private final Path path;
    private final DirectoryLock lock;

    private DrillDirectory(Path path, DirectoryLock lock) {
        this.path = path;
        this.lock = lock;
    }

    /** {@code /var/tmp} comes before {@code /tmp}, which is often memory. */
    static DrillDirectory create(Node node, Host host, Reporter reporter) {
        Path parent = host.variable("TMPDIR")
                .map(given -> node.requireOutsideEtcd("TMPDIR", host.absolute(given)))
                .orElseGet(() -> host.system(Files.isWritable(host.system("/var/tmp")) ? "/var/tmp" : "/tmp"));
        try {
            Path path = Files.createTempDirectory(parent, PREFIX);
            // Another drill's sweep passes an empty directory by, so nobody else can hold this lock.
            var scratch =
                    new DrillDirectory(path, DirectoryLock.tryAcquire(path).orElseThrow());
            scratch.sweep(reporter);
            return scratch;
        } catch (IOException e) {
            throw Failure.of(
                    Failure.cannot("make a scratch directory in", parent, e).problem(), "name another with TMPDIR", e);
        }
    }

    private void sweep(Reporter reporter) {
        try (DirectoryStream<Path> siblings = Files.newDirectoryStream(Trees.parent(path), PREFIX + "*")) {
            for (Path other : siblings) {
                if (Files.isDirectory(other, NOFOLLOW_LINKS)
                        && Files.getOwner(other, NOFOLLOW_LINKS).equals(Files.getOwner(path))
                        && !Trees.entries(other).isEmpty()) {
                    DirectoryLock.tryAcquire(other).ifPresent(free -> new DrillDirectory(other, free).close());
                }
            }
        } catch (IOException | Failure e) {
            reporter.debug("Cannot look for what an earlier drill left: " + e);
        }
    }

    Path path() {
        return path;
    }

    @Override
    public void close() {
        try (lock) {
            Trees.remove(path);
        } catch (IOException e) {
            throw Failure.cannot("remove", path, e);
        }
    }
}
