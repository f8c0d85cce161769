package io.etcdsnapshot.scratch;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.text.Text;
import java.nio.file.Path;
import java.util.Optional;

/** The free space that a snapshot must leave, because etcd often shares the disk and stops when it is full. */
public record Headroom(Optional<Long> configured) {
    private static final long USUAL = 256L << 20;

    public long on(Path directory) {
        return configured.orElseGet(() -> ofDisk(directory.toFile().getTotalSpace()));
    }

    public long ofDisk(long size) {
        return configured.orElse(Math.min(USUAL, size / 10));
    }

    /** Whether {@code size} more bytes fit. */
    public boolean allows(Path directory, long size) {
        // Some network file systems report no sizes at all.
        return directory.toFile().getUsableSpace() - size >= on(directory)
                || directory.toFile().getTotalSpace() == 0;
    }

    /** Refuses unless {@code size} more bytes fit. */
    public void require(Path directory, long size) {
        if (!allows(directory, size)) {
            long free = directory.toFile().getUsableSpace();
            long reserve = on(directory);
            throw Failure.of(
                    "not enough space in " + directory + ": " + Text.bytes(free) + " is free, "
                            + (size > 0 ? "the snapshot needs " + Text.bytes(size) : "the snapshot is not finished")
                            + ", and " + Text.bytes(reserve)
                            + " must stay free (--min-free-space)",
                    size > 0
                            ? "free " + Text.bytes(size + reserve - free) + " more, or use another disk"
                            : "prune, free some space or use another disk");
        }
    }
}
