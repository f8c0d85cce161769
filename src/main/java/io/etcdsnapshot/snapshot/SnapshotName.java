package io.etcdsnapshot.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Failure;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The name of a stored snapshot. Ours and a server's read {@code <series>-<node>-<unix time>} and suffixes, but a store may
 * hold a file of any name.
 *
 * @param suffixes in the order in which they were applied
 */
public record SnapshotName(String stem, List<Suffix> suffixes) implements Comparable<SnapshotName> {
    /** Ends the name of a file that is still being written. */
    public static final String PART = ".part";

    /** Linux allows 255 bytes; the rest is room for a dot before and a suffix behind. */
    private static final int LONGEST = 245;

    /** The end of the year 9999, the last time that RFC 3339 can express. */
    private static final long LAST_SECOND = 253_402_300_799L;

    public static SnapshotName of(String series, String node, Instant time, List<Suffix> suffixes) {
        return new SnapshotName(series + "-" + node + "-" + time.getEpochSecond(), suffixes);
    }

    public static SnapshotName parse(String text) {
        String stem = text;
        var suffixes = new ArrayList<Suffix>();
        for (Suffix suffix : List.of(Suffix.values()).reversed()) {
            if (stem.endsWith(suffix.text())) {
                stem = stem.substring(0, stem.length() - suffix.text().length());
                suffixes.addFirst(suffix);
            }
        }
        return new SnapshotName(stem, List.copyOf(suffixes));
    }

    /** Refuses a {@code --name} whose files would lie elsewhere, be hidden or be impossible to create. */
    public static String requireSeries(String series, String node) {
        if (series.startsWith(".") || !isFileName(series) || series.chars().anyMatch(Character::isISOControl)) {
            throw Failure.usage(
                    "--name \"" + series + "\" cannot start a file name",
                    "it must not be empty, begin with a dot, or hold a slash or a control character");
        }
        SnapshotName longest = of(series, node, Instant.ofEpochSecond(Integer.MAX_VALUE), List.of(Suffix.ZIP));
        int excess = longest.toString().getBytes(UTF_8).length - LONGEST;
        if (excess > 0) {
            throw Failure.usage("--name makes file names longer than " + LONGEST + " bytes", "shorten it by " + excess);
        }
        return series;
    }

    /** Whether a name stays in the directory or folder that it is joined to. */
    public static boolean isFileName(String name) {
        return !name.isEmpty() && !name.equals(".") && !name.equals("..") && !name.contains("/");
    }

    public static boolean isNodeName(String text) {
        return !text.isEmpty()
                && text.chars()
                        .allMatch(c ->
                                (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-' || c == '.' || c == '_');
    }

    /** Whether a file of this name counts as a snapshot. Hidden files and unfinished downloads do not. */
    public boolean isListed() {
        String text = toString();
        return !text.isEmpty() && !text.startsWith(".") && !text.endsWith(PART);
    }

    /** The name of the same snapshot with no codec applied. */
    public SnapshotName plain() {
        return new SnapshotName(stem, List.of());
    }

    /** The name of the same snapshot with one more codec applied. */
    public SnapshotName with(Suffix suffix) {
        return new SnapshotName(
                stem, Stream.concat(suffixes.stream(), Stream.of(suffix)).toList());
    }

    public boolean isEncrypted() {
        return suffixes.contains(Suffix.AGE);
    }

    /** Whether k3s and RKE2 can restore a file of this name themselves. */
    public boolean isServersFormat() {
        return suffixes.isEmpty() || suffixes.equals(List.of(Suffix.ZIP));
    }

    /** Whether both name one snapshot, in whatever formats. */
    public boolean isTwinOf(SnapshotName other) {
        return stem.equals(other.stem);
    }

    /**
     * The number behind the last dash, read as a server reads it: {@code backup-2024-01-15} is from 1970. A gzip has none. It is
     * somebody's own archive, and in no series.
     */
    public Optional<Instant> time() {
        String digits = stem.substring(stem.lastIndexOf('-') + 1);
        if (suffixes.contains(Suffix.GZIP)
                || digits.isEmpty()
                || digits.length() > 18
                || !digits.chars().allMatch(c -> c >= '0' && c <= '9')) {
            return Optional.empty();
        }
        long seconds = Long.parseLong(digits);
        return seconds <= LAST_SECOND ? Optional.of(Instant.ofEpochSecond(seconds)) : Optional.empty();
    }

    /** Many files end in a dash and a number, but few in a time of our age. */
    public boolean hasALikelyTime() {
        return time().filter(time -> time.getEpochSecond() > 1_000_000_000 && time.getEpochSecond() < 10_000_000_000L)
                .isPresent();
    }

    /** The series, if this is a name that {@code node} gives. */
    public Optional<String> seriesOn(String node) {
        String head = seriesAndNode();
        return time().isPresent() && head.endsWith("-" + node)
                ? Optional.of(head.substring(0, head.length() - node.length() - 1))
                : Optional.empty();
    }

    /** Both may hold dashes, so it takes one of them to find the other. */
    public String seriesAndNode() {
        return stem.substring(0, Math.max(0, stem.lastIndexOf('-')));
    }

    @Override
    public int compareTo(SnapshotName other) {
        return toString().compareTo(other.toString());
    }

    /** The file's name. */
    @Override
    public String toString() {
        String text = stem;
        for (Suffix suffix : suffixes) {
            text += suffix.text();
        }
        return text;
    }
}
