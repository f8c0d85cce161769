package io.etcdsnapshot.database.bolt;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A buffer that slides over a file. It reads further ahead for as long as it is read in order. Mapping the file would be
 * simpler, but every page that was looked at would then count as our memory.
 */
public final class Window {
    public static final int SIZE = 128 << 10;
    private static final int LEAST_AHEAD = 8 << 10;

    private final Source source;
    private final ByteBuffer buffer;
    private long start;
    private int ahead = LEAST_AHEAD;

    public Window(Source source) {
        this(source, ByteBuffer.allocate(SIZE).limit(0));
    }

    private Window(Source source, ByteBuffer buffer) {
        this.source = source;
        this.buffer = buffer.order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Over bytes that are in memory, and so never have to be read. */
    static Window over(byte[] bytes) {
        return new Window((_, _) -> -1, ByteBuffer.wrap(bytes));
    }

    public int u8(long at) throws IOException {
        return Byte.toUnsignedInt(buffer.get(show(at, Byte.BYTES)));
    }

    int u16(long at) throws IOException {
        return Short.toUnsignedInt(buffer.getShort(show(at, Short.BYTES)));
    }

    long u32(long at) throws IOException {
        return Integer.toUnsignedLong(buffer.getInt(show(at, Integer.BYTES)));
    }

    /** A number of 2⁶³ or more comes out negative. */
    public long u64(long at) throws IOException {
        return buffer.getLong(show(at, Long.BYTES));
    }

    /** At most {@link #SIZE} bytes, which are valid until the next call. */
    ByteBuffer view(long at, int length) throws IOException {
        return buffer.slice(show(at, length), length);
    }

    public byte[] bytes(long at, int length) throws IOException {
        byte[] bytes = new byte[length];
        for (int done = 0; done < length; done += SIZE) {
            int count = Math.min(SIZE, length - done);
            buffer.get(show(at + done, count), bytes, done, count);
        }
        return bytes;
    }

    /** Reads as much as fits of a stretch that is about to be looked at, in no particular order. */
    void expect(long at, long length) throws IOException {
        show(at, (int) Math.min(length, SIZE));
    }

    /** Has the buffer hold a stretch of the file, and returns where in the buffer that starts. */
    private int show(long at, int length) throws IOException {
        if (at < start || at + length > start + buffer.limit()) {
            slide(at, length);
        }
        return (int) (at - start);
    }

    private void slide(long at, int length) throws IOException {
        boolean inOrder = at >= start && at < start + buffer.limit() + LEAST_AHEAD;
        ahead = inOrder ? Math.min(2 * ahead, SIZE) : LEAST_AHEAD;
        start = at;
        buffer.clear().limit(Math.max(length, ahead));
        try {
            while (buffer.position() < length) {
                if (source.read(buffer, at + buffer.position()) < 1) {
                    throw new EOFException("it was cut short while it was being read");
                }
            }
        } finally {
            buffer.flip();
        }
    }
}
