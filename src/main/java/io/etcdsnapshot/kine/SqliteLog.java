package io.etcdsnapshot.kine;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/** SQLite's write-ahead log: a header, and then frames of one page each, with a checksum that runs through them all. */
final class SqliteLog {
    private static final int MAGIC = 0x377f0682;
    private static final int HEADER = 32;
    private static final int FRAME_HEADER = 24;
    private static final int LARGEST_PAGE = 64 << 10;

    private final ByteOrder order;
    private int first;
    private int second;

    private SqliteLog(ByteOrder order) {
        this.order = order;
    }

    /** Whether SQLite would take at least one transaction from it. */
    static boolean hasCommit(Path log) throws IOException {
        try (var in = new BufferedInputStream(Files.newInputStream(log))) {
            ByteBuffer header = ByteBuffer.wrap(in.readNBytes(HEADER));
            if (header.limit() < HEADER || (header.getInt(0) & ~1) != MAGIC) {
                return false;
            }
            var sum = new SqliteLog(header.getInt(0) == MAGIC ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
            int page = header.getInt(8);
            return sum.add(header, 0, 24).is(header.getLong(24))
                    && page >= 512
                    && page <= LARGEST_PAGE
                    && Integer.bitCount(page) == 1
                    && sum.reachesCommit(in, page, header.getLong(16));
        }
    }

    private boolean reachesCommit(InputStream in, int page, long salt) throws IOException {
        while (true) {
            ByteBuffer frame = ByteBuffer.wrap(in.readNBytes(FRAME_HEADER + page));
            if (frame.limit() < FRAME_HEADER + page
                    || frame.getLong(8) != salt
                    || !add(frame, 0, 8).add(frame, FRAME_HEADER, page).is(frame.getLong(16))) {
                return false;
            } else if (frame.getInt(4) != 0) {
                return true;
            }
        }
    }

    private SqliteLog add(ByteBuffer bytes, int from, int length) {
        for (ByteBuffer words = bytes.slice(from, length).order(order); words.hasRemaining(); ) {
            first += words.getInt() + second;
            second += words.getInt() + first;
        }
        return this;
    }

    private boolean is(long stored) {
        return (int) (stored >>> 32) == first && (int) stored == second;
    }
}
