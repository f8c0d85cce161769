package io.etcdsnapshot.journal.format;

import io.etcdsnapshot.format.Damaged;
import java.io.IOException;

/**
 * A stretch of the journal, which never changes once it is sealed.
 *
 * @param digest that of its last revision
 * @param checksum its SHA-256, in hex
 * @param size before it is compressed
 */
public record Segment(Header header, Position end, long digest, String checksum, int size) {
    /**
     * What a segment goes on from.
     *
     * @param previous the checksum of the segment before, or zeroes
     * @param digest that of the revision at its start, by which its history is recognised
     */
    public record Header(long number, String previous, Position start, long digest) {
        public static Header first(Position start, long digest) {
            return new Header(1, "0".repeat(64), start, digest);
        }

        public void requireToFollow(Segment before) throws Damaged {
            if (!equals(before.next())) {
                throw new Damaged("segment " + number + " does not continue the one before it");
            }
        }
    }

    /** Is shown a file as that is read, so that none has to fit in memory. Damage may come to light only at the file's end. */
    @FunctionalInterface
    public interface Visitor {
        Visitor NONE = (_, _) -> {};

        default void begin(Header header) throws IOException {}

        void item(Item item, Position before) throws IOException;

        default void end(Segment segment) {}
    }

    public Header next() {
        return new Header(header.number() + 1, checksum, end, digest);
    }

    /** Whether there is a time within it for which the state cannot be told exactly. */
    boolean isLate() {
        return end.lastLate().isAfter(header.start().until());
    }
}
