package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.store.local.SnapshotDir;
import java.nio.file.Path;

/** This machine, as far as snapshots are concerned. */
public record Node(Distribution distribution, String name, SnapshotDir snapshotDir) {
    public Distro distro() {
        return distribution.distro();
    }

    public Path lockTarget() {
        return distribution.lockTarget(snapshotDir);
    }

    public Path storeNotes() {
        return distribution.storeNotes(snapshotDir);
    }

    /** The default snapshot directory may be missing, but not the data directory that it would lie in. */
    public void requirePlaceForSnapshots() {
        if (snapshotDir.isDefault()) {
            distribution.requireDataDir();
        }
    }

    /** Refuses a path that we would write to, if it leads into etcd's own directory. */
    public Path requireOutsideEtcd(String flag, Path path) {
        for (Path etcd : distribution.etcdDirs()) {
            if (Trees.isInside(etcd, path)) {
                throw Failure.usage(
                        flag + " " + path + " lies inside etcd's own directory " + etcd, "choose a place outside it");
            }
        }
        return path;
    }

    public boolean isInSnapshotDir(Path path) {
        return Trees.isInside(snapshotDir.path(), path);
    }
}
