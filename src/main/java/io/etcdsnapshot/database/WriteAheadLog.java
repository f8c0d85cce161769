package io.etcdsnapshot.database;

import io.etcdsnapshot.database.bolt.Slice;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.os.Trees;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * The end of a stopped member's write-ahead log. etcd answers a client once a request is in here, and brings its database up to
 * date only every tenth of a second.
 *
 * @param member the id of the one that wrote it
 * @param requests by their index in the raft log. An entry that is no client's request is empty.
 */
public record WriteAheadLog(long member, NavigableMap<Long, byte[]> requests, RaftPosition end) {
    static final int METADATA = 1;
    static final int ENTRY = 2;
    static final int STATE = 3;
    static final int CHECKSUM = 4;
    static final int SNAPSHOT = 5;

    private static final Pattern NAME = Pattern.compile("\\p{XDigit}{16}-(\\p{XDigit}{16})\\.wal");
    private static final int SECTOR = 512;

    /** What a member's log has beyond its database. */
    public static WriteAheadLog beyond(Path database, Path directory) throws IOException {
        try (var file = FileChannel.open(database)) {
            return behind(DatabaseHead.of(file::read, file.size()).raftIndex(), directory);
        }
    }

    /** Reads the entries behind an index. It throws {@link Damaged} unless it can vouch for all of them. */
    private static WriteAheadLog behind(long index, Path directory) throws IOException {
        WriteAheadLog log = read(index, directory);
        if (!log.requests.isEmpty() && log.requests.lastKey() - index != log.requests.size()) {
            throw new Damaged("the write-ahead log in " + directory + " does not go on from where the database ends");
        }
        return log;
    }

    /** It holds them all in memory, so it is for a log that is expected to have next to none. */
    public static boolean hasEntries(Path directory) throws IOException {
        return !read(0, directory).requests.isEmpty();
    }

    private static WriteAheadLog read(long index, Path directory) throws IOException {
        var files = new ArrayList<Path>();
        for (Path file : Trees.entries(directory)) {
            Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
            if (name.matches()) {
                // A file's name has its first index, so those before it hold nothing that is wanted.
                if (HexFormat.fromHexDigitsToLong(name.group(1)) <= index) {
                    files.clear();
                }
                files.add(file);
            }
        }
        var reader = new Reader(index);
        for (Path file : files) {
            reader.read(file, file.equals(files.getLast()));
        }
        if (reader.member == 0) {
            throw new Damaged("there is no write-ahead log in " + directory);
        }
        return new WriteAheadLog(reader.member, reader.requests, reader.end);
    }

    /** A message's fields by their numbers. One that is absent is 0, or empty. */
    @SuppressWarnings("ArrayRecordComponent") // They are never compared.
    private record Parts(Map<Integer, Long> numbers, byte[] data) {
        static Parts of(byte[] message, int dataField) throws IOException {
            var numbers = new HashMap<Integer, Long>();
            byte[] data = {};
            for (var fields = new Fields(Slice.of(message)); fields.next(); ) {
                if (fields.number() == dataField) {
                    data = fields.bytes().bytes();
                } else {
                    numbers.put(fields.number(), fields.integer());
                }
            }
            return new Parts(numbers, data);
        }

        long number(int field) {
            return numbers.getOrDefault(field, 0L);
        }
    }

    private static final class Reader {
        private final long after;
        private final NavigableMap<Long, byte[]> requests = new TreeMap<>();
        private CRC32C crc = new CRC32C();
        private long member;
        private RaftPosition end;

        Reader(long after) {
            this.after = after;
            this.end = new RaftPosition(0, after);
        }

        void read(Path file, boolean isLast) throws IOException {
            long size = Files.size(file);
            try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
                for (long position = 0; position + Long.BYTES <= size; ) {
                    long frame = ByteBuffer.wrap(in.readNBytes(Long.BYTES))
                            .order(ByteOrder.LITTLE_ENDIAN)
                            .getLong();
                    if (frame == 0) {
                        return;
                    }
                    long length = frame & ~(0xffL << 56);
                    long padding = frame < 0 ? (frame >>> 56) & 7 : 0;
                    position += Long.BYTES;
                    byte[] bytes = in.readNBytes((int) Math.min(length, Integer.MAX_VALUE - 8));
                    if (bytes.length < length || !take(bytes)) {
                        // A power cut leaves the last write unfinished, and no client was told of that one.
                        if (isLast && (bytes.length < length || hasBlankSector(bytes, position))) {
                            return;
                        }
                        throw new Damaged(file + " is damaged at byte " + position);
                    }
                    position += length + in.readNBytes((int) padding).length;
                }
            }
        }

        /** Returns false if the record is not as etcd wrote it. */
        private boolean take(byte[] bytes) throws IOException {
            try {
                Parts record = Parts.of(bytes, 3);
                if (record.number(1) == CHECKSUM) {
                    crc = resumedAt((int) record.number(2));
                    return true;
                }
                crc.update(record.data());
                if (crc.getValue() != record.number(2)) {
                    return false;
                } else if (record.number(1) == METADATA) {
                    member = Parts.of(record.data(), 0).number(1);
                } else if (record.number(1) == ENTRY) {
                    add(Parts.of(record.data(), 4));
                }
                return true;
            } catch (Fields.Malformed e) {
                return false;
            }
        }

        /** A new leader may overrule the entries that were not committed. */
        private void add(Parts entry) {
            long index = entry.number(3);
            end = new RaftPosition(entry.number(2), index);
            requests.tailMap(index).clear();
            if (index > after) {
                requests.put(index, entry.number(1) == 0 ? entry.data() : new byte[0]);
            }
        }
    }

    private static boolean hasBlankSector(byte[] record, long position) {
        for (int from = 0, to; from < record.length; from = to) {
            to = (int) Math.min(record.length, from + SECTOR - (position + from) % SECTOR);
            if (Arrays.equals(record, from, to, new byte[SECTOR], 0, to - from)) {
                return true;
            }
        }
        return false;
    }

    /** The checksum runs on from file to file. The JDK's cannot be given a start, so it gets the four bytes that lead there. */
    private static CRC32C resumedAt(int value) {
        int register = ~value;
        for (int bit = 0; bit < Integer.SIZE; bit++) {
            register = register < 0 ? ((register ^ 0x82f63b78) << 1) | 1 : register << 1;
        }
        var crc = new CRC32C();
        crc.update(ByteBuffer.allocate(Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(~register)
                .array());
        return crc;
    }
}
