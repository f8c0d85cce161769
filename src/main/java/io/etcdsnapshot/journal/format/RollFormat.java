package io.etcdsnapshot.journal.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.etcdsnapshot.base.WatchedInput;
import io.etcdsnapshot.format.Damaged;
import java.io.BufferedInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A roll's bytes: some segments that follow one another, each just as it was sealed. */
final class RollFormat {
    private static final byte[] MAGIC = "ETCDROLL".getBytes(US_ASCII);
    private static final int VERSION = 2;
    private static final int PREAMBLE = MAGIC.length + Integer.BYTES;
    private static final int BLOCK = 64 << 10;

    static long sizeOf(Stretch segments) {
        return PREAMBLE + segments.count() * Integer.BYTES + segments.size();
    }

    static void start(DataOutputStream roll) throws IOException {
        roll.write(MAGIC);
        roll.writeInt(VERSION);
    }

    /** Adds what a file holds, which is a roll or one segment, and has been found to be these. */
    static void append(InputStream file, Stretch segments, DataOutputStream roll) throws IOException {
        var in = new BufferedInputStream(file, BLOCK);
        if (!skipPreamble(in)) {
            roll.writeInt(segments.last().size());
        }
        in.transferTo(roll);
    }

    /** Of a roll, or of one segment. */
    static Stretch read(InputStream file, Segment.Visitor visitor) throws IOException {
        var in = new BufferedInputStream(file, BLOCK);
        if (!skipPreamble(in)) {
            return Stretch.of(SegmentFormat.read(in, visitor));
        }
        Stretch segments = Stretch.of(SegmentFormat.read(nextSegment(in), visitor));
        while (peek(in, 1).length > 0) {
            Segment next = SegmentFormat.read(nextSegment(in), visitor);
            next.header().requireToFollow(segments.last());
            segments = segments.and(Stretch.of(next));
        }
        return segments;
    }

    /** Returns false, and skips nothing, if it is no roll. */
    private static boolean skipPreamble(BufferedInputStream in) throws IOException {
        byte[] start = peek(in, PREAMBLE);
        if (start.length < PREAMBLE || !Arrays.equals(start, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
            return false;
        }
        int version = ByteBuffer.wrap(in.readNBytes(PREAMBLE)).getInt(MAGIC.length);
        if (version != VERSION) {
            throw SegmentFormat.tooNew("roll", version);
        }
        return true;
    }

    private static byte[] peek(BufferedInputStream in, int count) throws IOException {
        in.mark(count);
        byte[] bytes = in.readNBytes(count);
        in.reset();
        return bytes;
    }

    /** A stream that ends where that segment does. */
    private static InputStream nextSegment(InputStream roll) throws IOException {
        byte[] length = roll.readNBytes(Integer.BYTES);
        if (length.length < Integer.BYTES) {
            throw new Damaged("it is cut short");
        }
        return new BufferedInputStream(new WatchedInput(roll) {
            private int left = ByteBuffer.wrap(length).getInt();

            @Override
            public int read(byte[] into, int offset, int count) throws IOException {
                return left <= 0 ? -1 : super.read(into, offset, Math.min(count, left));
            }

            @Override
            protected void passed(byte[] bytes, int offset, int count) {
                left -= count;
            }
        });
    }

    private RollFormat() {}
}
