package io.etcdsnapshot.database.bolt;

import io.etcdsnapshot.format.Damaged;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One of the two pages at the start of a bbolt file. Each transaction overwrites the older one, so that a crash leaves
 * at least one whole.
 *
 * @param page 0 or 1
 * @param root the page at which the tree of buckets starts
 * @param freelist the page that lists the free ones, or {@link #NO_FREELIST} as in etcd
 * @param pages how many are in use or free; the file may be longer
 */
public record Meta(int page, int pageSize, long root, long freelist, long pages, long transaction) {
    public static final int COUNT = 2;
    static final long NO_FREELIST = -1;

    private static final long MAGIC = 0xED0CDAEDL;
    private static final int VERSION = 2;
    private static final int META_PAGE = 4;
    private static final int SUMMED = 56;
    private static final int LENGTH = Tree.HEADER + SUMMED + Long.BYTES;
    private static final int SMALLEST_PAGE = 512;
    private static final int LARGEST_PAGE = Window.SIZE;

    /** The two of one file. Either may be damaged. */
    public record Pair(Optional<Meta> first, Optional<Meta> second) {
        public static Pair read(Window file, long size) throws IOException {
            Optional<Meta> first = Meta.read(file, size, 0, 0);
            // Without the first, the size of a page is unknown.
            for (int at = SMALLEST_PAGE; at <= LARGEST_PAGE; at *= 2) {
                if (first.isEmpty() || first.get().pageSize() == at) {
                    Optional<Meta> second = Meta.read(file, size, 1, at);
                    if (second.isPresent() && second.get().pageSize() == at) {
                        return new Pair(first, second);
                    }
                }
            }
            return new Pair(first, Optional.empty());
        }

        /** The one that bbolt would go by. */
        public Optional<Meta> current() {
            return Stream.concat(first.stream(), second.stream())
                    .reduce((a, b) -> Long.compareUnsigned(b.transaction(), a.transaction()) > 0 ? b : a);
        }

        public void requireBoth(Window file) throws IOException {
            if (first.isEmpty() || second.isEmpty()) {
                throw Tree.damaged(first.isEmpty() ? 0 : 1, "is not the meta page that belongs there");
            }
            // The checksum leaves the header out, and bbolt's own check panics at a wrong one.
            for (Meta meta : List.of(first.get(), second.get())) {
                long at = (long) meta.page() * meta.pageSize();
                if (file.u64(at) != meta.page() || file.u16(at + 8) != META_PAGE) {
                    throw Tree.damaged(meta.page(), "has a header that is not a meta page's");
                }
            }
        }
    }

    /** The one that bbolt would go by, of a file that is expected to have one. */
    public static Meta of(Source source, long size) throws IOException {
        Meta meta = Pair.read(new Window(source), size).current().orElseThrow(() -> new Damaged("it has no meta page"));
        meta.requireWithin(size);
        return meta;
    }

    /** The whole page. */
    byte[] bytes() {
        ByteBuffer bytes = ByteBuffer.allocate(pageSize).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putLong(page).putShort((short) META_PAGE).position(Tree.HEADER);
        bytes.putInt((int) MAGIC).putInt(VERSION).putInt(pageSize).putInt(0);
        bytes.putLong(root).putLong(0).putLong(freelist).putLong(pages).putLong(transaction);
        return bytes.putLong(fnv1a(Arrays.copyOfRange(bytes.array(), Tree.HEADER, bytes.position())))
                .array();
    }

    private static Optional<Meta> read(Window file, long size, int page, long at) throws IOException {
        if (at + LENGTH > size || !hasMagic(file, at) || file.u32(at + 20) != VERSION) {
            return Optional.empty();
        }
        long pageSize = file.u32(at + 24);
        boolean sound = file.u64(at + 72) == fnv1a(file.bytes(at + Tree.HEADER, SUMMED))
                && Long.bitCount(pageSize) == 1
                && pageSize >= SMALLEST_PAGE
                && pageSize <= LARGEST_PAGE;
        return sound
                ? Optional.of(new Meta(
                        page,
                        (int) pageSize,
                        file.u64(at + 32),
                        file.u64(at + 48),
                        file.u64(at + 56),
                        file.u64(at + 64)))
                : Optional.empty();
    }

    /** The version of a bbolt file that is too new for us. Past the version, its layout may be anything. */
    public static Optional<Long> newerVersion(Window file, long size) throws IOException {
        if (size < LENGTH || !hasMagic(file, 0)) {
            return Optional.empty();
        }
        long version = file.u32(20);
        long second = file.u32(24);
        // One page alone that says so is more likely damaged.
        boolean agreed = second >= SMALLEST_PAGE
                && second + LENGTH <= size
                && hasMagic(file, second)
                && file.u32(second + 20) == version;
        return agreed && version > VERSION && version < 100 ? Optional.of(version) : Optional.empty();
    }

    private static boolean hasMagic(Window file, long at) throws IOException {
        return file.u32(at + Tree.HEADER) == MAGIC;
    }

    private static long fnv1a(byte[] bytes) {
        long hash = 0xcbf29ce484222325L;
        for (byte b : bytes) {
            hash = (hash ^ Byte.toUnsignedInt(b)) * 0x100000001b3L;
        }
        return hash;
    }

    /** Refuses a file that lacks some of its pages. */
    public void requireWithin(long size) throws Damaged {
        if (pages < 3) {
            throw Tree.damaged(page, "gives an impossible number of pages");
        } else if (pages > size / pageSize) {
            throw new Damaged("it is cut short: its database has " + pages + " pages, and page " + size / pageSize
                    + " is the first that is missing");
        }
    }
}
