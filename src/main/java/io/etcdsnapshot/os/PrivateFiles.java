package io.etcdsnapshot.os;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;

/** Files and directories that only their owner may read: a snapshot holds every Secret of its cluster. */
public final class PrivateFiles {
    public static Path create(Path file) throws IOException {
        return Files.createFile(file, mode("rw-------"));
    }

    public static void createDirectories(Path directory) throws IOException {
        if (!Files.isDirectory(directory)) {
            Files.createDirectories(directory, mode("rwx------"));
            sync(requireNonNull(directory.getParent()));
        }
    }

    /** Writes a small file whole and puts it on stable storage. A reader sees the old content or the new. */
    public static void replace(Path file, byte[] content, String permissions) throws IOException {
        write(file, content, permissions, true);
    }

    /** As {@link #replace}, but it throws {@link FileAlreadyExistsException} if the name is taken. */
    public static void createWhole(Path file, byte[] content) throws IOException {
        write(file, content, "rw-------", false);
    }

    /** Gives a file a name that is free, and leaves it the old one too if the file system can. */
    public static void linkOrMove(Path file, Path name) throws IOException {
        try {
            Files.createLink(name, file);
        } catch (FileSystemException noHardLinksOrTaken) {
            Files.move(file, name); // This refuses a name that is taken, too.
        }
    }

    private static void write(Path file, byte[] content, String permissions, boolean replacing) throws IOException {
        Path draft = file.resolveSibling(".etcd-snapshot-" + Long.toHexString(System.nanoTime()) + ".tmp");
        try {
            Files.write(create(draft), content, StandardOpenOption.WRITE, StandardOpenOption.DSYNC);
            Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString(permissions));
            if (replacing) {
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
            } else {
                linkOrMove(draft, file);
            }
        } finally {
            Files.deleteIfExists(draft);
        }
        sync(requireNonNull(file.toAbsolutePath().getParent()));
    }

    /** Removes what a {@link #replace} that was killed has left in a directory. Nothing else may be writing there. */
    public static void removeDrafts(Path directory) throws IOException {
        for (Path file : Trees.entries(directory)) {
            if (isDraft(file)) {
                Files.delete(file);
            }
        }
    }

    /** Whether it belongs to the user that this process runs as. */
    public static boolean isOwn(Path file) {
        try {
            return Files.getOwner(file).equals(Files.getOwner(Path.of("/proc/self")));
        } catch (IOException e) {
            return false;
        }
    }

    public static boolean isDraft(Path file) {
        return String.valueOf(file.getFileName()).matches("\\.etcd-snapshot-\\p{XDigit}+\\.tmp");
    }

    /** Puts a file, or a directory's entries, on stable storage. */
    public static void sync(Path directory) throws IOException {
        try (var channel = FileChannel.open(directory)) {
            channel.force(true);
        }
    }

    private static FileAttribute<?> mode(String permissions) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
    }

    private PrivateFiles() {}
}
