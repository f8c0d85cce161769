package io.etcdsnapshot.os;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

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
        try {
            return Trees.entries(PROC.resolve(process.pid() + "/fd")).stream()
                    .anyMatch(descriptor -> leadsToAny(descriptor, files));
        } catch (IOException | UncheckedIOException e) {
            return false; // It has ended, or is another user's. Its locks still show.
        }
    }

    /** In a container the file has another path, but the same name. Only such a file is looked at, since any other may hang. */
    private static boolean leadsToAny(Path descriptor, List<Path> files) {
        try {
            String target = Files.readSymbolicLink(descriptor).toString();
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

    /** Whether anyone holds a lock on one of them. That also shows a process that we may not look into. */
    public static boolean isAnyLocked(List<Path> files) throws IOException {
        Path table = PROC.resolve("locks");
        String locks = Files.exists(table) ? Files.readString(table) : "";
        for (Path file : files) {
            try {
                long device = (long) Files.getAttribute(file, "unix:dev");
                long major = (device >> 8) & 0xfff;
                long minor = (device & 0xff) | ((device >> 12) & 0xfff00);
                if (locks.contains(String.format(
                        Locale.ROOT, " %02x:%02x:%d ", major, minor, (long) Files.getAttribute(file, "unix:ino")))) {
                    return true;
                }
            } catch (NoSuchFileException _) {
                // What is not there is not locked.
            }
        }
        return false;
    }

    private OpenFiles() {}
}
