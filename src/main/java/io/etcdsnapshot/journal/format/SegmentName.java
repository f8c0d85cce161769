package io.etcdsnapshot.journal.format;

import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * All that a listing tells of a segment, so that a store's spans are known without an identity, and without a download.
 *
 * @param from the revision before its first
 * @param until its last mark
 * @param previous how the checksum of the segment before it starts
 * @param checksum how its own starts
 */
public record SegmentName(
        long number, long from, long to, Instant until, boolean late, String previous, String checksum) {
    private static final int SHORT = 8;

    /** One segment, in whichever store. */
    public record Id(long number, String checksum) {}

    private static final Pattern FORM =
            Pattern.compile("(\\d{1,18})-(\\d{1,19})-(\\d{1,19})-(\\d{1,18})-([tl])-(\\p{XDigit}{8})-(\\p{XDigit}{8})");

    public static SegmentName of(Segment segment) {
        Segment.Header header = segment.header();
        return new SegmentName(
                header.number(),
                header.start().revision(),
                segment.end().revision(),
                segment.end().until(),
                segment.isLate(),
                header.previous().substring(0, SHORT),
                segment.checksum().substring(0, SHORT));
    }

    static Optional<SegmentName> parse(String text) {
        return Optional.of(FORM.matcher(text))
                .filter(Matcher::matches)
                .map(parts -> new SegmentName(
                        Long.parseLong(parts.group(1)),
                        Long.parseUnsignedLong(parts.group(2)),
                        Long.parseUnsignedLong(parts.group(3)),
                        Instant.ofEpochMilli(Long.parseLong(parts.group(4))),
                        parts.group(5).equals("l"),
                        parts.group(6),
                        parts.group(7)));
    }

    public Id id() {
        return new Id(number, checksum);
    }

    public Id before() {
        return new Id(number - 1, previous);
    }

    /** Whether the state at a revision is within its reach. */
    boolean covers(long revision) {
        return from <= revision && revision <= to;
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%010d-%d-%d-%d-%s-%s-%s",
                number,
                from,
                to,
                until.toEpochMilli(),
                late ? "l" : "t",
                previous,
                checksum);
    }
}
