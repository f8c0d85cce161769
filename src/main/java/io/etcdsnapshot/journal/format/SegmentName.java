package io.etcdsnapshot.journal.format;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * All that a listing tells of a segment or a roll, so that a store's spans are known without an identity, and without a download.
 *
 * @param first the number of its first segment
 * @param last that of its last, which is the same unless it is a roll
 * @param from the revision before its first
 * @param until its last mark
 * @param previous how the checksum of the segment before it starts
 * @param checksum how that of its last starts
 */
public record SegmentName(
        long first, long last, long from, long to, Instant until, boolean late, String previous, String checksum) {
    private static final int SHORT = 8;

    /** So many segments share a folder, and are rolled up once that is full. */
    private static final int BATCH = 64;

    /** One segment, in whichever store. Since each holds the checksum of the one before, it stands for all of those too. */
    public record Id(long number, String checksum) {
        @Override
        public String toString() {
            return number + "-" + checksum;
        }
    }

    private static final Pattern FORM = Pattern.compile(
            "(?:(\\d{1,18})_)?(\\d{1,18})-(\\d{1,19})-(\\d{1,19})-(\\d{1,18})-([tl])-(\\p{XDigit}{8})-(\\p{XDigit}{8})");

    public static SegmentName of(Segment segment) {
        return of(Stretch.of(segment));
    }

    static SegmentName of(Stretch segments) {
        Segment.Header first = segments.first();
        Segment last = segments.last();
        return new SegmentName(
                first.number(),
                last.header().number(),
                first.start().revision(),
                last.end().revision(),
                last.end().until(),
                segments.late(),
                first.previous().substring(0, SHORT),
                last.checksum().substring(0, SHORT));
    }

    static Optional<SegmentName> parse(String text) {
        return Optional.of(FORM.matcher(text))
                .filter(Matcher::matches)
                .map(parts -> new SegmentName(
                        Long.parseLong(requireNonNullElse(parts.group(1), parts.group(2))),
                        Long.parseLong(parts.group(2)),
                        Long.parseUnsignedLong(parts.group(3)),
                        Long.parseUnsignedLong(parts.group(4)),
                        Instant.ofEpochMilli(Long.parseLong(parts.group(5))),
                        parts.group(6).equals("l"),
                        parts.group(7),
                        parts.group(8)))
                .filter(name -> name.first <= name.last);
    }

    /** That of its last segment. */
    public Id id() {
        return new Id(last, checksum);
    }

    public Id before() {
        return new Id(first - 1, previous);
    }

    /** The number with which the batch of its last segment starts. */
    public long batch() {
        return last - last % BATCH;
    }

    boolean endsABatch() {
        return (last + 1) % BATCH == 0;
    }

    /** The folder of that batch. */
    String batchFolder() {
        return padded(batch());
    }

    /** Whether it has a segment of that number. */
    public boolean includes(long number) {
        return first <= number && number <= last;
    }

    /** Whether it has a segment of that number, and the next. */
    boolean goesPast(long number) {
        return first <= number && number < last;
    }

    /** Whether the state at a revision is within its reach. */
    boolean covers(long revision) {
        return from <= revision && revision <= to;
    }

    /** For a message. */
    public String inWords() {
        return first == last ? "segment " + last : "the roll of segments " + first + " to " + last;
    }

    private static String padded(long number) {
        return String.format(Locale.ROOT, "%010d", number);
    }

    @Override
    public String toString() {
        return (first == last ? "" : padded(first) + "_")
                + String.format(
                        Locale.ROOT,
                        "%s-%d-%d-%d-%s-%s-%s",
                        padded(last),
                        from,
                        to,
                        until.toEpochMilli(),
                        late ? "l" : "t",
                        previous,
                        checksum);
    }
}
