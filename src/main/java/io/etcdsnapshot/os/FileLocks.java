package io.etcdsnapshot.os;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** The kernel's table of locks at one moment. In a container it lacks those of the processes outside. */
public record FileLocks(List<Lock> all) {
    private static final Path TABLE = Path.of("/proc/locks");
    private static final Pattern LINE = Pattern.compile(" (-?\\d+) (\\p{XDigit}+:\\p{XDigit}+:\\d+) (\\d+) (\\d+)?");

    /**
     * One lock.
     *
     * @param file its device and inode
     * @param first the first byte that it covers
     * @param last the last, or -1 if it is of the whole file
     */
    public record Lock(long pid, String file, long first, long last) {}

    public static FileLocks now() throws IOException {
        return new FileLocks(LINE.matcher(Files.exists(TABLE) ? Files.readString(TABLE) : "")
                .results()
                .map(line -> new Lock(
                        Long.parseLong(line.group(1)),
                        line.group(2),
                        Long.parseLong(line.group(3)),
                        Long.parseLong(requireNonNullElse(line.group(4), "-1"))))
                .toList());
    }

    /** The processes that hold one on a range with this byte in it, in whichever file. */
    public Set<Long> holdersOfByte(long offset) {
        return all.stream()
                .filter(lock -> lock.first() <= offset && offset <= lock.last())
                .map(Lock::pid)
                .collect(toSet());
    }

    /** The processes that hold one on a file. */
    public Set<Long> holdersOf(Path file) throws IOException {
        try {
            long device = (long) Files.getAttribute(file, "unix:dev");
            long major = (device >> 8) & 0xfff;
            long minor = (device & 0xff) | ((device >> 12) & 0xfff00);
            String id = String.format(
                    Locale.ROOT, "%02x:%02x:%d", major, minor, (long) Files.getAttribute(file, "unix:ino"));
            return all.stream()
                    .filter(lock -> lock.file().equals(id))
                    .map(Lock::pid)
                    .collect(toSet());
        } catch (NoSuchFileException e) {
            return Set.of(); // What is not there is not locked.
        }
    }
}
