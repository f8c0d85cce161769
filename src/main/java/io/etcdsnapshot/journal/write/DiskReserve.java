package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.text.Text;
import java.io.File;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * The free space that the journal must leave on its disk.
 *
 * @param total the disk's size, or 0 if its file system reports none
 */
public record DiskReserve(
        Path directory, LongSupplier usable, long total, Headroom usual, Distro distro, Neighbour neighbour) {
    /** What else lies on that disk. */
    public enum Neighbour {
        NONE,
        ETCD,
        /** With or without etcd's data. */
        SNAPSHOTS;

        private static Neighbour of(Path directory, Node node) {
            if (Trees.mayShareADisk(directory, node.snapshotDir().path())) {
                return SNAPSHOTS;
            }
            return node.distribution()
                            .dataDir()
                            .filter(data -> Trees.mayShareADisk(directory, data))
                            .isPresent()
                    ? ETCD
                    : NONE;
        }
    }

    public static DiskReserve of(Settings settings) {
        Node node = settings.node();
        Path directory = settings.journalDir();
        File disk = Trees.nearest(directory).toFile();
        return new DiskReserve(
                directory,
                disk::getUsableSpace,
                disk.getTotalSpace(),
                settings.headroom(),
                node.distro(),
                Neighbour.of(directory, node));
    }

    private boolean isShared() {
        return neighbour != Neighbour.NONE;
    }

    /** A file system that reports no sizes is taken to have room. */
    public long free() {
        return total == 0 ? Long.MAX_VALUE / 4 : usable.getAsLong();
    }

    /** The default of {@code journal-max-size}. */
    long usualLimit() {
        return isShared() && total > 0 ? total / 4 : Long.MAX_VALUE / 4;
    }

    /** For etcd and the kubelet. Whoever sets {@code min-free-space} knows what those need. */
    private long floor() {
        long forKubelet = isShared() && usual.configured().isEmpty() ? total / 100 * distro.percentForKubelet() : 0;
        return Math.max(usual.ofDisk(total), forKubelet);
    }

    /** The same, if the kubelet needed nothing. */
    DiskReserve withoutKubelet() {
        return new DiskReserve(
                directory, usable, total, new Headroom(Optional.of(usual.ofDisk(total))), distro, neighbour);
    }

    /** What must be free at any instant: the floor, and room for a save. */
    long least(long databaseSize) {
        return floor() + (isShared() ? databaseSize : 0);
    }

    /** Whether a save of that size would be refused with so much free. It leaves the kubelet nothing. */
    boolean refusesSave(long size, long free) {
        return neighbour == Neighbour.SNAPSHOTS && free - size < usual.ofDisk(total);
    }

    /** With room for a restore as well. Our own scratch files may borrow that, and on a disk of its own it is for those alone. */
    public long full(long databaseSize, long momentSize) {
        return least(databaseSize) + (isShared() ? distro.roomToRestore(momentSize) : databaseSize);
    }

    /** A clause that tells why the journal pauses. */
    public String shortage(long databaseSize) {
        return "only " + Text.bytes(free()) + " is free in " + directory + ", and "
                + Text.bytes(full(databaseSize, databaseSize))
                + " must stay free for "
                + (!isShared()
                        ? "the next base"
                        : floor() > usual.ofDisk(total)
                                ? "the kubelet, a save and a restore"
                                : "etcd, a save and a restore");
    }

    public String cure() {
        return "free some space, "
                + (floor() > usual.ofDisk(total)
                        ? "set min-free-space if your kubelet needs less than " + Text.bytes(floor()) + ", "
                        : "")
                + "or use another disk with journal-dir";
    }
}
