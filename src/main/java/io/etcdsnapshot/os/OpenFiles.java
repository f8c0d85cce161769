package io.etcdsnapshot.os;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.List;

/** Tells whether files are in use, only by looking. Even to try a lock on one of etcd's could keep it from starting. */
public final class OpenFiles {
    private static final Path PROC = Path.of("/proc");
    private static final String DELETED = " (deleted)";

    /** The other processes that have one of these files open, or had it open when it was deleted. */
    public static List<ProcessHandle> holders(List<Path> files) {
        return ProcessHandle.allProcesses()
                .filter(process -> !process.equals(ProcessHandle.current()) && holdsAny(process, files))
                .toList();
    }

    private static boolean holdsAny(ProcessHandle process, List<Path> files) {
        return descriptorsOf(process.pid()).stream().anyMatch(descriptor -> leadsToAny(descriptor, files));
    }

    private static List<Path> descriptorsOf(long pid) {
        try {
            return Trees.entries(PROC.resolve(pid + "/fd"));
        } catch (IOException | UncheckedIOException e) {
            return List.of(); // It has ended, or is another user's. Its locks still show.
        }
    }

    /** In a container the file has another path, but the same name. Only such a file is looked at, since any other may hang. */
    private static boolean leadsToAny(Path descriptor, List<Path> files) {
        try {
            String target = targetOf(descriptor);
            for (Path file : files) {
                if (target.equals(file + DELETED)
                        || (target.endsWith("/" + file.getFileName())
                                && Files.exists(file)
                                && Files.isSameFile(descriptor, file))) {
                    return true;
                }
            }
            return false;
        } catch (IOException e) {
            return false;
        }
    }

    /** Whether another process has it open for writing, or holds a lock on it and may not be looked into. */
    public static boolean mayBeOpenForWriting(Path file) throws IOException {
        return ProcessHandle.allProcesses()
                        .anyMatch(process -> !process.equals(ProcessHandle.current())
                                && descriptorsOf(process.pid()).stream()
                                        .anyMatch(descriptor ->
                                                leadsToAny(descriptor, List.of(file)) && isWritable(descriptor)))
                || FileLocks.now().holdersOf(file).stream().anyMatch(OpenFiles::isHidden);
    }

    /** Whether it is seen to have a file open for writing that had this name, and has been deleted. */
    public static boolean writesToDeleted(long pid, Path file) {
        return descriptorsOf(pid).stream()
                .anyMatch(descriptor -> targetOf(descriptor).equals(file + DELETED) && isWritable(descriptor));
    }

    private static String targetOf(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (IOException e) {
            return "";
        }
    }

    /** The mode of the link is that of the descriptor. */
    private static boolean isWritable(Path descriptor) {
        try {
            return Files.getPosixFilePermissions(descriptor, NOFOLLOW_LINKS).contains(PosixFilePermission.OWNER_WRITE);
        } catch (IOException e) {
            return false; // It has been closed.
        }
    }

    private static boolean isHidden(long pid) {
        Path process = PROC.resolve(Long.toString(pid));
        return Files.exists(process) && !Files.exists(process.resolve("exe"));
    }

    /** Whether anyone holds a lock on one of them. That also shows a process that we may not look into. */
    public static boolean isAnyLocked(List<Path> files) throws IOException {
        FileLocks locks = FileLocks.now();
        for (Path file : files) {
            if (!locks.holdersOf(file).isEmpty()) {
                return true;
            }
        }
        return false;
    }

    private OpenFiles() {}
}
