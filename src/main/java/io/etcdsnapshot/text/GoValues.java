package io.etcdsnapshot.text;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads values as Go programs spell them, since that is how operators' flags and files are written. */
public final class GoValues {
    private static final Pattern DURATION_PART =
            Pattern.compile("(?=\\.?\\d)(\\d*+)(\\.\\d*)?(ns|us|µs|μs|ms|s|m|h|d)");
    /** About 146 years, so that two durations can be added. */
    private static final long MOST_NANOS = Long.MAX_VALUE / 2;

    private static final Pattern INTEGER = Pattern.compile("([-+]?)(0[xX]|0[oO]|0[bB]|0(?=.))?(\\p{XDigit}+)");

    public static Optional<Boolean> bool(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "1", "t", "true", "y", "yes", "on" -> Optional.of(true);
            case "0", "f", "false", "n", "no", "off" -> Optional.of(false);
            default -> Optional.empty();
        };
    }

    /** An integer with an optional base prefix: {@code 010} is 8. */
    public static Optional<Long> integer(String text) {
        Matcher parts = INTEGER.matcher(text.replace("_", ""));
        if (!parts.matches()) {
            return Optional.empty();
        }
        int base = switch (requireNonNullElse(parts.group(2), "").toLowerCase(Locale.ROOT)) {
            case "" -> 10;
            case "0x" -> 16;
            case "0b" -> 2;
            default -> 8;
        };
        try {
            return Optional.of(Long.parseLong(parts.group(1) + parts.group(3), base));
        } catch (NumberFormatException e) {
            return Optional.empty();
        }
    }

    /** A duration such as {@code 1h30m} or {@code 1.5s}. Beyond Go, {@code d} is 24 hours. */
    public static Optional<Duration> duration(String text) {
        if (text.equals("0")) {
            return Optional.of(Duration.ZERO);
        }
        // Not a BigDecimal, whose class takes 20 ms to start. Each command reads a duration.
        long nanos = 0;
        Matcher part = DURATION_PART.matcher(text);
        int end = 0;
        do {
            if (!part.region(end, text.length()).lookingAt()) {
                return Optional.empty();
            }
            TimeUnit unit = unit(part.group(3));
            long whole = unit.toNanos(integerOrLargest(part.group(1)));
            long fraction =
                    part.group(2) == null ? 0 : Math.round(Double.parseDouble("0" + part.group(2)) * unit.toNanos(1));
            if (whole > MOST_NANOS - nanos - fraction) {
                return Optional.empty();
            }
            nanos += whole + fraction;
            end = part.end();
        } while (end < text.length());
        return Optional.of(Duration.ofNanos(nanos));
    }

    private static long integerOrLargest(String digits) {
        try {
            return Long.parseLong("0" + digits);
        } catch (NumberFormatException tooLarge) {
            return Long.MAX_VALUE;
        }
    }

    private static TimeUnit unit(String suffix) {
        return switch (suffix) {
            case "ns" -> TimeUnit.NANOSECONDS;
            case "ms" -> TimeUnit.MILLISECONDS;
            case "s" -> TimeUnit.SECONDS;
            case "m" -> TimeUnit.MINUTES;
            case "h" -> TimeUnit.HOURS;
            case "d" -> TimeUnit.DAYS;
            default -> TimeUnit.MICROSECONDS;
        };
    }

    private GoValues() {}
}
