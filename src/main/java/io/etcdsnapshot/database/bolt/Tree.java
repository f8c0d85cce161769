package io.etcdsnapshot.database.bolt;

import static io.etcdsnapshot.database.bolt.Window.u32;

import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.format.Damaged;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * One walk over bbolt's B+ trees, which checks each page on the way. No page is entered twice and no two rows share a
 * byte, so the work is bounded by the size of the file, whatever it holds.
 */
public final class Tree {
    /** The length of a page's header, of each element that follows it, and of a bucket's header. */
    static final int HEADER = 16;

    static final int BRANCH = 1;
    static final int LEAF = 2;
    private static final int FREELIST = 16;
    private static final int LONGEST_KEY = 32 << 10;

    /** Eight levels would hold more rows than any disk can. */
    private static final int DEEPEST = 40;

    @FunctionalInterface
    public interface Visitor {
        void visit(Row row) throws IOException;
    }

    /**
     * A page with its overflow, or a small bucket's page within its parent.
     *
     * @param page the one to blame
     */
    private record Node(long page, int depth, long start, long end) {}

    /** One entry of a branch. */
    @SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
    record Child(byte[] key, long page) {}

    /** The pages on the way from a bucket's root to its last row. */
    public record Edge(List<List<Child>> branches, List<Row> leaf) {}

    @FunctionalInterface
    private interface Descent {
        void into(Child child) throws IOException;
    }

    private final Source source;
    private final Meta meta;
    private final BitSet reached = new BitSet();

    /** One for each depth, so that reading a leaf does not cost its branch its buffer. */
    private final List<Window> windows = new ArrayList<>();

    public Tree(Source source, Meta meta) {
        this.source = source;
        this.meta = meta;
    }

    public static Damaged damaged(long page, String predicate) {
        return new Damaged("page " + page + " of its database " + predicate);
    }

    /** Visits the buckets at the top, in the order of their names. The visitor may enter each once. */
    public void forEachBucket(Visitor visitor) throws IOException {
        walk(enter(meta.root(), meta.page(), 0), new Order(), row -> {
            row.require(row.isBucket(), "holds a row where only buckets belong");
            visitor.visit(row);
        });
    }

    /** Visits a bucket's rows in the order of their keys. */
    public void forEachRow(Row bucket, Visitor visitor) throws IOException {
        walk(rootOf(bucket), new Order(), visitor);
    }

    public Edge rightEdge(Row bucket) throws IOException {
        var edge = new Edge(new ArrayList<>(), new ArrayList<>());
        Node node = rootOf(bucket);
        while (true) {
            var children = new ArrayList<Child>();
            read(node, new Order(), children::add, edge.leaf()::add);
            if (children.isEmpty()) {
                return edge;
            }
            edge.branches().add(children);
            node = enter(children.getLast().page(), node.page(), node.depth() + 1);
        }
    }

    private Node rootOf(Row bucket) throws IOException {
        Slice header = bucket.value();
        bucket.require(header.length() >= HEADER, "holds a bucket that is cut short");
        long root = header.window().u64(header.offset());
        if (root != 0) {
            return enter(root, bucket.page(), bucket.depth() + 1);
        }
        long start = header.offset() + HEADER;
        bucket.require(
                header.length() >= 2 * HEADER && header.window().u16(start + 8) == LEAF && bucket.depth() < DEEPEST,
                "holds a small bucket that is malformed");
        return new Node(bucket.page(), bucket.depth() + 1, start, header.end());
    }

    /** After the walk: a page that is both free and in use would be overwritten by the next write. */
    public void checkFreelist() throws IOException {
        if (meta.freelist() == Meta.NO_FREELIST) {
            return;
        }
        Node list = enter(meta.freelist(), meta.page(), 0);
        Window file = window(0);
        long at = list.start() + HEADER;
        long count = file.u16(list.start() + 10);
        if (count == 0xFFFF) {
            count = file.u64(at);
            at += Long.BYTES;
        }
        if (file.u16(list.start() + 8) != FREELIST || count < 0 || count > (list.end() - at) / Long.BYTES) {
            throw damaged(list.page(), "is not the list of free pages that belongs there");
        }
        for (long i = 0; i < count; i++) {
            long free = file.u64(at + i * Long.BYTES);
            if (!isDataPage(free) || reached.get((int) free)) {
                throw damaged(list.page(), "lists page " + Long.toUnsignedString(free) + " as free, which it is not");
            }
            reached.set((int) free);
        }
    }

    /** How many pages the walk has passed through so far. */
    public long pagesReached() {
        return reached.cardinality();
    }

    private Node enter(long page, long parent, int depth) throws IOException {
        if (!isDataPage(page)) {
            throw damaged(parent, "points to page " + Long.toUnsignedString(page) + ", which cannot hold rows");
        } else if (reached.get((int) page)) {
            throw damaged(parent, "points to page " + page + ", which is in use elsewhere");
        } else if (depth > DEEPEST) {
            throw damaged(parent, "lies deeper in the tree than any page can");
        }
        Interrupted.check();
        Window file = window(depth);
        long start = page * meta.pageSize();
        if (file.u64(start) != page) {
            boolean blank = file.u64(start) == 0 && file.u64(start + 8) == 0;
            throw damaged(page, blank ? "is blank" : "does not bear its own number");
        }
        long next = page + 1 + file.u32(start + 12);
        if (next > meta.pages()) {
            throw damaged(page, "runs past the end of the file");
        }
        for (long covered = page; covered < next; covered++) {
            if (reached.get((int) covered)) {
                throw damaged(page, "runs into page " + covered + ", which is in use elsewhere");
            }
            reached.set((int) covered);
        }
        return new Node(page, depth, start, next * meta.pageSize());
    }

    private boolean isDataPage(long page) {
        return page >= 2 && page < meta.pages();
    }

    private void walk(Node node, Order order, Visitor visitor) throws IOException {
        read(node, order, child -> walk(enter(child.page(), node.page(), node.depth() + 1), order, visitor), visitor);
    }

    private void read(Node node, Order order, Descent descent, Visitor visitor) throws IOException {
        Window file = window(node.depth());
        int kind = file.u16(node.start() + 8);
        int count = file.u16(node.start() + 10);
        // bbolt lays the keys and values out in a row, right behind the elements that point to them.
        long next = node.start() + HEADER + (long) count * HEADER;
        if (kind != BRANCH && kind != LEAF) {
            throw damaged(node.page(), "is neither a branch nor a leaf");
        } else if (next > node.end()) {
            throw damaged(node.page(), "counts more rows than it has room for");
        } else if (count == 0 && (kind == BRANCH || order.hasBegun())) {
            throw damaged(node.page(), "is empty");
        }
        file.expect(node.start(), node.end() - node.start());
        byte[] elements = file.bytes(node.start() + HEADER, count * HEADER);
        for (int i = 0; i < elements.length; i += HEADER) {
            // An element gives the place of its key as a distance from itself.
            long element = node.start() + HEADER + i;
            if (kind == BRANCH) {
                byte[] key = key(node, file, element + u32(elements, i), next, u32(elements, i + 4), 0);
                next += key.length;
                order.pass(node.page(), key, true);
                descent.into(new Child(key, Window.u64(elements, i + 8)));
            } else {
                long flags = u32(elements, i);
                long at = element + u32(elements, i + 4);
                long keyLength = u32(elements, i + 8);
                var value = new Slice(file, at + keyLength, u32(elements, i + 12));
                if (flags > 1) {
                    throw damaged(node.page(), "holds a row of no known kind");
                }
                byte[] key = key(node, file, at, next, keyLength, value.length());
                next = value.end();
                order.pass(node.page(), key, false);
                visitor.visit(new Row(node.page(), node.depth(), flags == 1, key, value));
            }
        }
    }

    private static byte[] key(Node node, Window file, long at, long expected, long length, long valueLength)
            throws IOException {
        if (at != expected || length == 0 || length > LONGEST_KEY || at + length + valueLength > node.end()) {
            throw damaged(node.page(), "holds a row whose place or size is wrong");
        }
        return file.bytes(at, (int) length);
    }

    private Window window(int depth) {
        while (windows.size() <= depth) {
            windows.add(new Window(source));
        }
        return windows.get(depth);
    }

    /** The keys of one bucket, as the walk meets them. They ascend, but a branch's key may come again in its child. */
    private static final class Order {
        private byte[] last = {};
        private boolean lastWasOfBranch;

        boolean hasBegun() {
            return last.length > 0;
        }

        void pass(long page, byte[] key, boolean ofBranch) throws Damaged {
            int order = Arrays.compareUnsigned(key, last);
            if (order < 0 || (order == 0 && !lastWasOfBranch)) {
                throw damaged(page, "holds a key that is out of order");
            }
            last = key;
            lastWasOfBranch = ofBranch;
        }
    }
}
