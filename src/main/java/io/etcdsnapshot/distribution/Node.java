package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.local.SnapshotDir;
import java.nio.file.Path;
import java.util.function.Predicate;

/** This machine, as far as snapshots are concerned. */
public record Node(Distribution distribution, String name, SnapshotDir snapshotDir) {

    public static final String STORE_NOTES = ".stores";

    public Distro distro() {
        return distribution.distro();
    }

    public Path lockTarget() {
        return distribution.lockTarget(snapshotDir);
    }

    /** Where a revert keeps what its way back needs. As in the journal's usual place, no listing finds it there. */
    public Path undoDir() {
        return distribution.journalDir(snapshotDir).resolveSibling(".undo");
    }

    public Path uploadNotes() {
        return distribution.uploadNotes(snapshotDir);
    }

    /** The directory for one store's marker, and for this node's lock on that store. Nodes may share the one above. */
    public Path notesOn(String storeAddress) {
        return distribution
                .storeNotes(snapshotDir)
                .resolve(STORE_NOTES)
                .resolve(Digests.shortSha256(name + " " + storeAddress, 16));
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

    /**
     * Refuses a named store's directory that is in etcd's own, or in the snapshot directory, since a server also lists what lies below that.
     *
     * @param liesIn whether that directory is, or lies in, another
     */
    public void requireApart(Path directory, Predicate<Path> liesIn) {
        distribution.etcdDirs().stream().filter(liesIn).findFirst().ifPresent(etcd -> {
            throw Failure.of(
                    "dir " + directory + " lies inside etcd's own directory " + etcd, "choose a place outside it");
        });
        if (liesIn.test(snapshotDir.path())) {
            throw Failure.of(
                    directory + " is the location of the store " + StoreId.LOCAL + ", or lies in it",
                    "give each store its own dir");
        }
    }

    public boolean isInSnapshotDir(Path path) {
        return Trees.isInside(snapshotDir.path(), path);
    }
}
