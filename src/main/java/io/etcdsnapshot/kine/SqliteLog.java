package io.etcdsnapshot.kine;

import io.etcdsnapshot.base.Interrupted;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What SQLite would make of its write-ahead log. That is a header, and then frames of one page each, with a checksum that runs through
 * them all. The log is reused from its start, under a new salt. SQLite takes the frames up to the first that is wrong, and says nothing.
 *
 * @param hasCommit whether it would take at least one transaction
 * @param brokenAt the first wrong frame, counted from 1, if a transaction ends behind it. 0 is the header.
 */
@SuppressWarnings("ByteBufferBackingArray") // The buffer wraps a whole array.
record SqliteLog(long salt, boolean hasCommit, OptionalLong brokenAt) {
    private static final SqliteLog EMPTY = new SqliteLog(0, false, OptionalLong.empty());
    private static final int MAGIC = 0x377f0682;
    private static final int HEADER = 32;
    private static final int FRAME_HEADER = 24;
    static final int SMALLEST_PAGE = 512;
    private static final int LARGEST_PAGE = 64 << 10;

    /** Whether it has a header that SQLite passes over. A reader that may not write cannot get past that by itself. */
    static boolean hasIdleHeader(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            ByteBuffer start = ByteBuffer.wrap(in.readNBytes(HEADER + 1));
            return start.limit() == HEADER
                    || (start.limit() > HEADER && sumOf(start).isEmpty());
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    /** Empty if the header is wrong. */
    private static Optional<RunningSum> sumOf(ByteBuffer header) {
        var sum = new RunningSum(header.getInt(0) == MAGIC ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
        int page = header.getInt(8);
        boolean sound = (header.getInt(0) & ~1) == MAGIC
                && sum.add(header, 0, 24).is(header.getLong(24))
                && page >= SMALLEST_PAGE
                && page <= LARGEST_PAGE
                && Integer.bitCount(page) == 1;
        return sound ? Optional.of(sum) : Optional.empty();
    }

    /** No lock is held on the log itself, so it may be opened beside a connection. */
    static SqliteLog read(Path file) throws IOException {
        try (var in = new BufferedInputStream(Files.newInputStream(file), 4 * LARGEST_PAGE)) {
            ByteBuffer header = ByteBuffer.wrap(in.readNBytes(HEADER));
            if (header.limit() < HEADER) {
                return EMPTY;
            }
            Optional<RunningSum> sum = sumOf(header);
            return sum.isPresent()
                    ? frames(in, header.getInt(8), header.getLong(16), sum.get())
                    : new SqliteLog(header.getLong(16), false, OptionalLong.of(0));
        } catch (NoSuchFileException e) {
            return EMPTY;
        }
    }

    private static SqliteLog frames(InputStream in, int page, long salt, RunningSum sum) throws IOException {
        boolean hasCommit = false;
        long firstWrong = 0;
        ByteBuffer frame = ByteBuffer.wrap(new byte[FRAME_HEADER + page]);
        for (long number = 1; in.readNBytes(frame.array(), 0, frame.limit()) == frame.limit(); number++) {
            Interrupted.check();
            boolean isOfThisLog = frame.getLong(8) == salt;
            if (firstWrong == 0
                    && !(isOfThisLog
                            && sum.add(frame, 0, 8)
                                    .add(frame, FRAME_HEADER, page)
                                    .is(frame.getLong(16)))) {
                firstWrong = number;
            }
            boolean isCommit = isOfThisLog && frame.getInt(4) != 0;
            // A last one that is wrong itself is what a kill in the middle of writing it leaves.
            if (isCommit && firstWrong > 0 && number > firstWrong) {
                return new SqliteLog(salt, hasCommit, OptionalLong.of(firstWrong));
            }
            hasCommit |= isCommit && firstWrong == 0;
        }
        return new SqliteLog(salt, hasCommit, OptionalLong.empty());
    }

    private static final class RunningSum {
        private final ByteOrder order;
        private int first;
        private int second;

        RunningSum(ByteOrder order) {
            this.order = order;
        }

        RunningSum add(ByteBuffer bytes, int from, int length) {
            for (ByteBuffer words = bytes.slice(from, length).order(order); words.hasRemaining(); ) {
                first += words.getInt() + second;
                second += words.getInt() + first;
            }
            return this;
        }

        boolean is(long stored) {
            return (int) (stored >>> 32) == first && (int) stored == second;
        }
    }
}
