package io.etcdsnapshot.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Failure;
import java.time.Instant;
import java.util.Optional;

/** The rules for file names, which have the form {@code <series>-<node>-<unix time>[.zip]}. */
public final class SnapshotNames {
    public static final String ZIP = ".zip";
    public static final String PART = ".part";

    /** Linux allows 255 bytes; the rest is room for a dot before and a suffix behind. */
    private static final int LONGEST = 245;

    /** The end of the year 9999, the last time that RFC 3339 can express. */
    private static final long LAST_SECOND = 253_402_300_799L;

    public static String of(String series, String node, Instant time, boolean compressed) {
        return series + "-" + node + "-" + time.getEpochSecond() + (compressed ? ZIP : "");
    }

    /** Refuses a {@code --name} whose files would lie elsewhere, be hidden or be impossible to create. */
    public static String requireSeries(String series, String node) {
        if (series.isEmpty() || series.startsWith(".") || !isBare(series)) {
            throw Failure.usage(
                    "--name \"" + series + "\" cannot start a file name",
                    "it must not be empty, begin with a dot, or hold a slash or a control character");
        }
        int excess =
                of(series, node, Instant.ofEpochSecond(Integer.MAX_VALUE), true).getBytes(UTF_8).length - LONGEST;
        if (excess > 0) {
            throw Failure.usage("--name makes file names longer than " + LONGEST + " bytes", "shorten it by " + excess);
        }
        return series;
    }

    /** Whether a name stays in the directory or folder that it is joined to. */
    public static boolean isBare(String name) {
        return !name.isEmpty()
                && !name.equals(".")
                && !name.equals("..")
                && name.chars().noneMatch(c -> c == '/' || Character.isISOControl(c));
    }

    /** Whether a file counts as a snapshot. Hidden files and unfinished downloads do not. */
    public static boolean isListed(String name) {
        return !name.isEmpty() && !name.startsWith(".") && !name.endsWith(PART);
    }

    public static boolean isCompressed(String name) {
        return name.endsWith(ZIP);
    }

    public static String withoutZip(String name) {
        return isCompressed(name) ? name.substring(0, name.length() - ZIP.length()) : name;
    }

    /** The number behind the last dash, read as a server reads it: {@code backup-2024-01-15} is from 1970. */
    public static Optional<Instant> timeOf(String name) {
        String stem = withoutZip(name);
        String digits = stem.substring(stem.lastIndexOf('-') + 1);
        if (digits.isEmpty() || digits.length() > 18 || !digits.chars().allMatch(c -> c >= '0' && c <= '9')) {
            return Optional.empty();
        }
        long seconds = Long.parseLong(digits);
        return seconds <= LAST_SECOND ? Optional.of(Instant.ofEpochSecond(seconds)) : Optional.empty();
    }

    public static boolean isNodeName(String text) {
        return !text.isEmpty()
                && text.chars()
                        .allMatch(c ->
                                (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' || c == '.' || c == '_');
    }

    private SnapshotNames() {}
}
