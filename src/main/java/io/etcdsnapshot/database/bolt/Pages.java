package io.etcdsnapshot.database.bolt;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** Writes bbolt pages one after another, each with as much overflow as it needs. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer here is newly allocated.
final class Pages {
    /** A page counts its rows in 16 bits. */
    private static final int MOST_ROWS = 0xFFFE;

    private final OutputStream out;
    private final int pageSize;
    private long next;

    /** @param first the number of the page at which {@code out} stands */
    Pages(OutputStream out, int pageSize, long first) {
        this.out = out;
        this.pageSize = pageSize;
        this.next = first;
    }

    /** The number of the page that would be written next. */
    long next() {
        return next;
    }

    /** Writes rows that are in the order of their keys, and returns the page's number. */
    long leaf(List<Row> rows) throws IOException {
        ByteBuffer head = head(Tree.LEAF, rows.size());
        long end = head.capacity();
        for (Row row : rows) {
            int distance = Math.toIntExact(end - head.position());
            head.putInt(row.isBucket() ? 1 : 0).putInt(distance);
            head.putInt(row.key().length).putInt(Math.toIntExact(row.value().length()));
            end += row.key().length + row.value().length();
        }
        begin(head, end);
        for (Row row : rows) {
            out.write(row.key());
            row.value().writeTo(out);
        }
        return finish(end);
    }

    long branch(List<Tree.Child> children) throws IOException {
        ByteBuffer head = head(Tree.BRANCH, children.size());
        long end = head.capacity();
        for (Tree.Child child : children) {
            int distance = Math.toIntExact(end - head.position());
            head.putInt(distance).putInt(child.key().length).putLong(child.page());
            end += child.key().length;
        }
        begin(head, end);
        for (Tree.Child child : children) {
            out.write(child.key());
        }
        return finish(end);
    }

    private ByteBuffer head(int kind, int count) throws IOException {
        if (count > MOST_ROWS) {
            throw new IOException("one of its pages would hold more than " + MOST_ROWS + " rows");
        }
        return ByteBuffer.allocate(Tree.HEADER * (1 + count))
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(next)
                .putShort((short) kind)
                .putShort((short) count)
                .putInt(0);
    }

    private void begin(ByteBuffer head, long length) throws IOException {
        int overflow = Math.toIntExact(Math.ceilDiv(length, pageSize) - 1);
        out.write(head.putInt(Tree.HEADER - Integer.BYTES, overflow).array());
    }

    private long finish(long length) throws IOException {
        out.write(new byte[Math.floorMod(-length, pageSize)]);
        long page = next;
        next += Math.ceilDiv(length, pageSize);
        return page;
    }
}
