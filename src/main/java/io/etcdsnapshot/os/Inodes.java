package io.etcdsnapshot.os;

import java.nio.file.Path;
import java.util.Optional;

/** How many more files a file system can hold, which Java's file API does not tell. */
public final class Inodes {
    // On amd64 and arm64, struct statvfs is 14 words of 64 bits.
    private static final int WORDS = 14;
    private static final int F_FILES = 5;
    private static final int F_FAVAIL = 7;

    /** Empty if the file system sets no limit, as Btrfs does not, or does not say. */
    public static Optional<Long> freeIn(Path directory) {
        long[] words = new long[WORDS];
        return Libc.statvfs(directory.toString(), words) == 0 && words[F_FILES] > 0 && words[F_FAVAIL] >= 0
                ? Optional.of(words[F_FAVAIL])
                : Optional.empty();
    }

    private Inodes() {}
}
