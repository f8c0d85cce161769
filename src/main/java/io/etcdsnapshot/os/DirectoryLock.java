package io.etcdsnapshot.os;

import io.etcdsnapshot.base.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * An exclusive {@code flock(2)} on a directory itself. It creates no file, dies with the process, and is the lock
 * that {@code flock DIR …} takes in a shell. Java's {@code FileLock} is of another kind, which that does not see.
 */
public final class DirectoryLock implements AutoCloseable {
    private final Descriptor directory;

    private DirectoryLock(Descriptor directory) {
        this.directory = directory;
    }

    /** Empty if another process holds it. */
    public static Optional<DirectoryLock> tryAcquire(Path path) {
        try {
            Descriptor directory = Descriptor.ofDirectory(path);
            boolean locked = false;
            try {
                locked = directory.tryLock();
                return locked ? Optional.of(new DirectoryLock(directory)) : Optional.empty();
            } finally {
                if (!locked) {
                    directory.close();
                }
            }
        } catch (IOException e) {
            throw Failure.cannot("lock", path, e);
        }
    }

    /** False once the directory has been removed, or another has taken its name. */
    public boolean isOn(Path path) {
        try {
            return Files.isSameFile(directory.path(), path);
        } catch (IOException _) {
            return false;
        }
    }

    @Override
    public void close() {
        try (directory) {
            directory.unlock();
        }
    }
}
