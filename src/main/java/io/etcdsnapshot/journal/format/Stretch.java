package io.etcdsnapshot.journal.format;

/**
 * Some segments that follow one another. It keeps only its ends, since a list would outlive the young heap while a roll is read.
 *
 * @param late whether any of them is
 * @param size of all of them, before they are compressed
 */
public record Stretch(Segment.Header first, Segment last, boolean late, long size) {
    static Stretch of(Segment only) {
        return new Stretch(only.header(), only, only.isLate(), only.size());
    }

    Stretch and(Stretch next) {
        return new Stretch(first, next.last, late || next.late, size + next.size);
    }

    long count() {
        return last.header().number() - first.number() + 1;
    }
}
