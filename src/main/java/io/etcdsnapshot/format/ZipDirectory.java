package io.etcdsnapshot.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.ZipEntry;

/**
 * What the directory at the end of a zip says of its only entry. A server's restore goes by this directory, and
 * it can be read from a bucket with one small request.
 */
record ZipDirectory(String name, int method, long crc, long deflatedSize, long size) {
    /** How much of a file's end is searched. It allows for a zip comment of a few KiB. */
    static final int TAIL = 8 << 10;

    static final int ENTRY_HEADER = 0x04034b50;
    static final int DATA_DESCRIPTOR = 0x08074b50;
    static final int DIRECTORY_HEADER = 0x02014b50;
    static final int ZIP64_END = 0x06064b50;
    static final int ZIP64_LOCATOR = 0x07064b50;
    static final int END = 0x06054b50;
    static final short ZIP64_FIELD = 1;
    /** Stands in a 32-bit field whose value is in a ZIP64 field. */
    static final int IN_ZIP64 = -1;

    private static final int END_LENGTH = 22;
    private static final int LOCATOR_LENGTH = 20;
    private static final int HEADER_LENGTH = 46;
    private static final String BROKEN = "its zip directory is damaged";

    /** Reads the directory from the last bytes of a file of {@code fileSize} bytes. */
    static ZipDirectory read(byte[] tail, long fileSize) throws Damaged {
        ByteBuffer in = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN);
        long tailStart = fileSize - tail.length;
        try {
            int end = findEnd(in);
            long entries = u16(in, end + 10);
            long length = u32(in, end + 12);
            long start = u32(in, end + 16);
            require(in.getInt(end + 4) == 0 && u16(in, end + 8) == entries);
            if (end >= LOCATOR_LENGTH && in.getInt(end - LOCATOR_LENGTH) == ZIP64_LOCATOR) {
                end = Math.toIntExact(in.getLong(end - LOCATOR_LENGTH + 8) - tailStart);
                require(in.getInt(end) == ZIP64_END);
                entries = in.getLong(end + 32);
                length = in.getLong(end + 40);
                start = in.getLong(end + 48);
            }
            if (entries != 1) {
                throw new Damaged("its zip has " + entries + " entries, and a restore needs exactly one");
            }
            require(start + length == tailStart + end);
            return entry(in, Math.toIntExact(start - tailStart), length);
        } catch (IndexOutOfBoundsException | ArithmeticException e) {
            throw new Damaged(BROKEN);
        }
    }

    static boolean hasSeveralEntries(long fileSize, Format.Ranges stored) {
        int length = (int) Math.min(fileSize, TAIL);
        ByteBuffer in = ByteBuffer.wrap(stored.read(fileSize - length, length)).order(ByteOrder.LITTLE_ENDIAN);
        try {
            int end = findEnd(in);
            return u16(in, end + 10) > 1 && u16(in, end + 8) == u16(in, end + 10);
        } catch (Damaged _) {
            return false;
        }
    }

    private static int findEnd(ByteBuffer in) throws Damaged {
        for (int at = in.limit() - END_LENGTH; at >= 0; at--) {
            if (in.getInt(at) == END && at + END_LENGTH + u16(in, at + 20) == in.limit()) {
                return at;
            }
        }
        throw new Damaged("it does not end in a zip directory, so it is cut short or damaged");
    }

    private static ZipDirectory entry(ByteBuffer in, int at, long length) throws Damaged {
        int nameLength = u16(in, at + 28);
        int extras = at + HEADER_LENGTH + nameLength;
        int extrasEnd = extras + u16(in, at + 30);
        require(in.getInt(at) == DIRECTORY_HEADER && extrasEnd + u16(in, at + 32) == at + length);

        // The size, the deflated size and the entry's offset, in the order in which a ZIP64 field holds them.
        long[] values = {u32(in, at + 24), u32(in, at + 20), u32(in, at + 42)};
        for (int field = extras; field + 4 <= extrasEnd; field += 4 + u16(in, field + 2)) {
            int next = field + 4;
            for (int i = 0; i < values.length && in.getShort(field) == ZIP64_FIELD; i++) {
                if ((int) values[i] == IN_ZIP64) {
                    values[i] = in.getLong(next);
                    next += Long.BYTES;
                }
            }
        }
        require(values[2] == 0);
        String name = new String(in.array(), in.arrayOffset() + at + HEADER_LENGTH, nameLength, UTF_8);
        return new ZipDirectory(name, u16(in, at + 10), u32(in, at + 16), values[1], values[0]);
    }

    /** Whether the directory agrees with the entry that was just read in full. */
    boolean describes(ZipEntry entry) {
        return equals(new ZipDirectory(
                entry.getName(), entry.getMethod(), entry.getCrc(), entry.getCompressedSize(), entry.getSize()));
    }

    private static void require(boolean sound) throws Damaged {
        if (!sound) {
            throw new Damaged(BROKEN);
        }
    }

    private static int u16(ByteBuffer in, int at) {
        return Short.toUnsignedInt(in.getShort(at));
    }

    private static long u32(ByteBuffer in, int at) {
        return Integer.toUnsignedLong(in.getInt(at));
    }
}
