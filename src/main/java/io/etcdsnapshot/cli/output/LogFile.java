package io.etcdsnapshot.cli.output;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.PrivateFiles;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/** The file behind {@code --log}. Our own is rotated at 50 MiB, and three copies stay for 28 days. */
public final class LogFile {
    private static final long LARGEST = 50L << 20;
    private static final int COPIES = 3;
    private static final Duration LIFE = Duration.ofDays(28);
    private static final DateTimeFormatter STAMP = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH-mm-ss.SSS", Locale.ROOT)
            .withZone(ZoneOffset.UTC);

    /** The server's log is only appended to: the server rotates it, and we would lose what it writes while we did. */
    public static OutputStream open(Path file, Optional<Path> serversLog, Clock clock) {
        try {
            Path directory = requireNonNull(file.getParent());
            PrivateFiles.createDirectories(directory);
            if (Files.isRegularFile(file) && Files.size(file) >= LARGEST && !isSame(file, serversLog)) {
                rotate(file, directory, clock.instant());
            }
            if (Files.notExists(file, NOFOLLOW_LINKS)) {
                PrivateFiles.create(file);
            }
            // Unlike a channel, this stream stays open when the thread is interrupted.
            return new FileOutputStream(file.toFile(), true);
        } catch (IOException e) {
            throw Failure.cannot("write the log", file, e);
        }
    }

    private static boolean isSame(Path file, Optional<Path> other) throws IOException {
        return other.isPresent() && Files.exists(other.get()) && Files.isSameFile(file, other.get());
    }

    private static void rotate(Path file, Path directory, Instant now) throws IOException {
        String name = String.valueOf(file.getFileName());
        int dot = name.lastIndexOf('.') > 0 ? name.lastIndexOf('.') : name.length();
        String before = name.substring(0, dot) + "-";
        String after = name.substring(dot) + ".gz";
        try (var out = new GZIPOutputStream(
                Files.newOutputStream(PrivateFiles.create(directory.resolve(before + STAMP.format(now) + after))))) {
            Files.copy(file, out);
        }
        // Another run may have the same file open, so it is emptied and not replaced.
        Files.write(file, new byte[0]);

        String pattern = Pattern.quote(before) + "\\d{4}-\\d\\d-\\d\\dT[-.\\d]{12}" + Pattern.quote(after);
        String oldestKept = before + STAMP.format(now.minus(LIFE));
        List<String> copies = Stream.of(requireNonNullElse(directory.toFile().list(), new String[0]))
                .filter(copy -> copy.matches(pattern))
                .sorted(Comparator.reverseOrder())
                .toList();
        for (int i = 0; i < copies.size(); i++) {
            if (i >= COPIES || copies.get(i).compareTo(oldestKept) < 0) {
                Files.deleteIfExists(directory.resolve(copies.get(i)));
            }
        }
    }

    private LogFile() {}
}
