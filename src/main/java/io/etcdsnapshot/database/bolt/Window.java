package io.etcdsnapshot.database.bolt;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A buffer that slides over a file. It reads further ahead for as long as it is read in order. Mapping the file would be
 * simpler, but every page that was looked at would then count as our memory.
 */
public final class Window {
    public static final int SIZE = 128 << 10;
    private static final int LEAST_AHEAD = 8 << 10;

    private final Source source;
    /** Every row passes through here, and most walks are over before a compiler could see through a {@link ByteBuffer}. */
    private final byte[] held;

    private long start;
    private long end;
    private int ahead = LEAST_AHEAD;

    public Window(Source source) {
        this(source, new byte[SIZE], 0);
    }

    private Window(Source source, byte[] held, long end) {
        this.source = source;
        this.held = held;
        this.end = end;
    }

    /** Over bytes that are in memory, and so never have to be read. */
    static Window over(byte[] bytes) {
        return new Window((_, _) -> -1, bytes, bytes.length);
    }

    public int u8(long at) throws IOException {
        return held[show(at, Byte.BYTES)] & 0xFF;
    }

    int u16(long at) throws IOException {
        int i = show(at, Short.BYTES);
        return (held[i] & 0xFF) | (held[i + 1] & 0xFF) << 8;
    }

    long u32(long at) throws IOException {
        return u32(held, show(at, Integer.BYTES));
    }

    /** A number of 2⁶³ or more comes out negative. */
    public long u64(long at) throws IOException {
        return u64(held, show(at, Long.BYTES));
    }

    static long u64(byte[] bytes, int i) {
        return u32(bytes, i) | u32(bytes, i + Integer.BYTES) << Integer.SIZE;
    }

    static long u32(byte[] bytes, int i) {
        return (bytes[i] & 0xFF)
                | (bytes[i + 1] & 0xFF) << 8
                | (bytes[i + 2] & 0xFF) << 16
                | (bytes[i + 3] & 0xFFL) << 24;
    }

    /** At most {@link #SIZE} bytes, which are valid until the next call. */
    ByteBuffer view(long at, int length) throws IOException {
        return ByteBuffer.wrap(held).slice(show(at, length), length);
    }

    public byte[] bytes(long at, int length) throws IOException {
        byte[] bytes = new byte[length];
        for (int done = 0; done < length; done += SIZE) {
            int count = Math.min(SIZE, length - done);
            System.arraycopy(held, show(at + done, count), bytes, done, count);
        }
        return bytes;
    }

    /** Reads as much as fits of a stretch that is about to be looked at, in no particular order. */
    void expect(long at, long length) throws IOException {
        show(at, (int) Math.min(length, SIZE));
    }

    /** Has the buffer hold a stretch of the file, and returns where in the buffer that starts. */
    private int show(long at, int length) throws IOException {
        if (at < start || at + length > end) {
            slide(at, length);
        }
        return (int) (at - start);
    }

    private void slide(long at, int length) throws IOException {
        boolean inOrder = at >= start && at < end + LEAST_AHEAD;
        ahead = inOrder ? Math.min(2 * ahead, SIZE) : LEAST_AHEAD;
        start = at;
        ByteBuffer buffer = ByteBuffer.wrap(held).limit(Math.max(length, ahead));
        try {
            while (buffer.position() < length) {
                if (source.read(buffer, at + buffer.position()) < 1) {
                    throw new EOFException("it was cut short while it was being read");
                }
            }
        } finally {
            end = at + buffer.position();
        }
    }
}
