package io.etcdsnapshot.os;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Optional;

/** An open file descriptor, for the few things that Java's file API cannot do. */
public final class Descriptor implements AutoCloseable {
    private static final int O_WRONLY = 01;
    private static final int O_CREAT = 0100;
    private static final int O_EXCL = 0200;
    private static final int O_CLOEXEC = 02000000;
    private static final int O_DIRECTORY = "aarch64".equals(System.getProperty("os.arch")) ? 040000 : 0200000;
    private static final int O_TMPFILE = 020000000 | O_DIRECTORY;
    private static final int LOCK_EX = 2;
    private static final int LOCK_NB = 4;
    private static final int LOCK_UN = 8;
    private static final int AT_FDCWD = -100;
    private static final int AT_SYMLINK_FOLLOW = 0x400;
    private static final int SYNC_FILE_RANGE_WRITE = 2;

    private static final int ENOENT = 2;
    private static final int EWOULDBLOCK = 11;
    private static final int EACCES = 13;
    private static final int EEXIST = 17;
    private static final int ENOTDIR = 20;
    private static final int EISDIR = 21;
    private static final int ENOSPC = 28;
    private static final int EROFS = 30;
    private static final int EOPNOTSUPP = 95;
    private static final int EDQUOT = 122;

    private final int fd;
    private final Path origin;
    private boolean closed;

    private Descriptor(int fd, Path origin) throws IOException {
        this.fd = check(fd, origin);
        this.origin = origin;
    }

    /** Links the calls to libc, which the first of them would otherwise wait for. */
    public static void warmUp() {
        var _ = Libc.close(-1);
    }

    public static Descriptor ofDirectory(Path directory) throws IOException {
        return new Descriptor(Libc.open(directory.toString(), O_DIRECTORY | O_CLOEXEC, 0), directory);
    }

    /** A new file with mode 0600 and no name, or empty where the file system has no such thing, as on NFS. */
    public static Optional<Descriptor> ofUnnamedFile(Path directory) throws IOException {
        int fd = Libc.open(directory.toString(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
        return fd == -EOPNOTSUPP || fd == -EISDIR ? Optional.empty() : Optional.of(new Descriptor(fd, directory));
    }

    /** A new file with mode 0600. It is locked while it is open, where the file system can do that. */
    public static Descriptor ofNewFile(Path file) throws IOException {
        var made = new Descriptor(Libc.open(file.toString(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600), file);
        var _ = Libc.flock(made.fd, LOCK_EX | LOCK_NB);
        return made;
    }

    /** Whether the maker of such a file still has it open. */
    public static boolean isLocked(Path file) {
        try (var other = new Descriptor(Libc.open(file.toString(), O_WRONLY | O_CLOEXEC, 0), file)) {
            return !other.tryLock();
        } catch (IOException e) {
            return true; // Nobody can tell.
        }
    }

    /** A path by which Java can open the same file, while this descriptor is open. */
    public Path path() {
        return Path.of("/proc/self/fd/" + fd);
    }

    /** Takes the exclusive {@code flock(2)} lock, if it is free. */
    public boolean tryLock() throws IOException {
        int result = Libc.flock(fd, LOCK_EX | LOCK_NB);
        return result != -EWOULDBLOCK && check(result, origin) == 0;
    }

    /** Closing is not enough while a program is being started, since that shares the descriptor for a moment. */
    public void unlock() {
        if (!closed) {
            var _ = Libc.flock(fd, LOCK_UN);
        }
    }

    /** The id of the mount that it lies on. Two directories of one disk can be on different mounts. */
    Optional<String> mount() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/fdinfo/" + fd)).stream()
                .filter(line -> line.startsWith("mnt_id:"))
                .findFirst();
    }

    /** Gives the file a name. It never replaces another file. */
    public void link(Path name) throws IOException {
        check(Libc.linkat(AT_FDCWD, path().toString(), AT_FDCWD, name.toString(), AT_SYMLINK_FOLLOW), name);
    }

    /** Asks the kernel to start writing a range to disk. Only a hint: errors surface in the final sync. */
    public void startWriteback(long offset, long length) {
        Libc.syncFileRange(fd, offset, length, SYNC_FILE_RANGE_WRITE);
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            Libc.close(fd);
        }
    }

    static int check(int result, Path path) throws IOException {
        if (result >= 0) {
            return result;
        }
        String file = path.toString();
        throw switch (-result) {
            case ENOENT -> new NoSuchFileException(file);
            case EACCES -> new AccessDeniedException(file);
            case EEXIST -> new FileAlreadyExistsException(file);
            case ENOTDIR -> new NotDirectoryException(file);
            case ENOSPC -> new FileSystemException(file, null, "No space left on device");
            case EROFS -> new FileSystemException(file, null, "Read-only file system");
            case EDQUOT -> new FileSystemException(file, null, "Disk quota exceeded");
            default -> new FileSystemException(file, null, "system error " + -result);
        };
    }
}
