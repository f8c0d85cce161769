package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * This machine, as far as snapshots are concerned.
 *
 * @param dataDir the server's data directory on k3s and RKE2, etcd's own on kubeadm; plain etcd needs none
 */
public record Node(Distro distro, String name, Optional<Path> dataDir, SnapshotDir snapshotDir, ServerConfig config) {
    /** The k3s or RKE2 layout, on those distributions. */
    public Optional<DataDir> server() {
        return dataDir.filter(_ -> distro.isRancher()).map(DataDir::new);
    }

    /** The directory whose lock a command holds while it changes anything. */
    public Path lockTarget() {
        return dataDir.filter(path -> distro != Distro.ETCD && !Files.notExists(path))
                .orElse(snapshotDir.path());
    }

    /** Where unfinished uploads are noted: out of a server's sight, and else in the one directory that is ours. */
    public Path uploadNotes() {
        return distro.isRancher() ? snapshotDir.sidecars() : snapshotDir.path();
    }

    public void requireDataDir() {
        server().map(DataDir::path).filter(Files::notExists).ifPresent(path -> {
            throw Failure.of(
                    "there is no " + distro.id() + " data directory at " + path, "name the right one with --data-dir");
        });
    }

    /** Refuses a path that we would write to, if it leads into etcd's own directory. */
    public Path requireOutsideEtcd(String flag, Path path) {
        server().map(DataDir::etcd)
                .or(() -> dataDir.map(data -> data.resolve("member")))
                .filter(etcd -> isInside(etcd, path))
                .ifPresent(etcd -> {
                    throw Failure.usage(
                            flag + " " + path + " lies inside etcd's own directory " + etcd,
                            "choose a place outside it");
                });
        return path;
    }

    /** Whether {@code path} is {@code directory} or lies below it, through whatever links. Neither has to exist. */
    public static boolean isInside(Path directory, Path path) {
        return withLinksResolved(path).startsWith(withLinksResolved(directory));
    }

    private static Path withLinksResolved(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException e) {
            Path parent = path.getParent();
            return parent == null ? path : withLinksResolved(parent).resolve(path.getFileName());
        }
    }
}
