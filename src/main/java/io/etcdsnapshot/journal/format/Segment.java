package io.etcdsnapshot.journal.format;

import java.util.List;

/**
 * A stretch of the journal, which never changes once it is sealed.
 *
 * @param checksum its SHA-256, in hex
 */
public record Segment(Header header, List<Item> items, Position end, String checksum) {
    /** In it, {@code previous} is the checksum of the segment before, or zeroes. */
    public record Header(long number, String previous, Position start) {
        public static Header first(Position start) {
            return new Header(1, "0".repeat(64), start);
        }
    }

    public Header next() {
        return new Header(header.number() + 1, checksum, end);
    }

    /** Whether there is a time within it for which the state cannot be told exactly. */
    boolean isLate() {
        return end.lastLate().isAfter(header.start().until());
    }
}
