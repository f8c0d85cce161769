package io.etcdsnapshot.journal;

import java.util.List;

/**
 * A stretch of the journal, which never changes once it is sealed.
 *
 * @param checksum its SHA-256, in hex
 */
record Segment(Header header, List<Item> items, Position end, String checksum) {
    /** @param previous the checksum of the segment before it, or zeroes */
    record Header(long number, String previous, Position start) {
        static Header first(Position start) {
            return new Header(1, "0".repeat(64), start);
        }
    }

    Header next() {
        return new Header(header.number() + 1, checksum, end);
    }

    /** Whether there is a time within it for which the state cannot be told exactly. */
    boolean isLate() {
        return end.lastLate().isAfter(header.start().until());
    }
}
