package io.etcdsnapshot.database.bolt;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Changes a snapshot's file as bbolt would: the pages that change are written anew at the end, and the old ones become
 * free. So the work does not grow with the file. The result has no checksum until it is sealed.
 */
public final class Transaction {
    private static final int USUAL_PAGE = 4096;

    private final FileChannel file;
    private final Meta meta;
    private final OutputStream out;
    private final Pages pages;

    /** By their names. Text in ISO 8859-1 sorts as its bytes do. */
    private final SortedMap<String, Row> buckets = new TreeMap<>();

    public Transaction(FileChannel file) throws IOException {
        this.file = file;
        this.meta = Meta.of(file::read, file.size());
        long end = meta.pages() * meta.pageSize();
        this.out = new BufferedOutputStream(
                Channels.newOutputStream(file.truncate(end).position(end)), Window.SIZE);
        this.pages = new Pages(out, meta.pageSize(), meta.pages());
        tree().forEachBucket(bucket -> buckets.put(Row.text(bucket.key()), bucket));
    }

    /** Begins on a file that is still empty. */
    public static Transaction ofNewFile(FileChannel file) throws IOException {
        OutputStream out = Channels.newOutputStream(file);
        for (int page = 0; page < Meta.COUNT; page++) {
            out.write(new Meta(page, USUAL_PAGE, Meta.COUNT, Meta.NO_FREELIST, Meta.COUNT + 1, page).bytes());
        }
        var _ = new Pages(out, USUAL_PAGE, Meta.COUNT).leaf(List.of());
        return new Transaction(file);
    }

    private Tree tree() {
        return new Tree(file::read, meta);
    }

    /** Of a bucket that has not been replaced yet. One that is missing has no rows. */
    public void forEachRow(String bucket, Tree.Visitor visitor) throws IOException {
        Row found = buckets.get(bucket);
        if (found != null) {
            tree().forEachRow(found, visitor);
        }
    }

    public SortedMap<String, Slice> rowsOf(String bucket) throws IOException {
        var rows = new TreeMap<String, Slice>();
        forEachRow(bucket, row -> rows.put(Row.text(row.key()), row.value()));
        return rows;
    }

    public TreeWriter behind(String bucket) throws IOException {
        Row found = buckets.get(bucket);
        return found == null ? new TreeWriter(pages) : TreeWriter.behind(tree().rightEdge(found), pages);
    }

    public void replace(String bucket, SortedMap<String, Slice> rows) throws IOException {
        var writer = new TreeWriter(pages);
        for (Map.Entry<String, Slice> row : rows.entrySet()) {
            writer.add(row.getKey().getBytes(ISO_8859_1), row.getValue());
        }
        replace(bucket, writer);
    }

    public void replace(String bucket, TreeWriter rows) throws IOException {
        byte[] header = ByteBuffer.allocate(Tree.HEADER)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(rows.finish())
                .array();
        buckets.put(bucket, Row.of(true, bucket.getBytes(ISO_8859_1), Slice.of(header)));
    }

    public void commit() throws IOException {
        long root = pages.leaf(List.copyOf(buckets.values()));
        out.flush();
        file.position(0);
        // bbolt writes each transaction to the page that its number's last bit names.
        long even = (meta.transaction() | 1) + 1;
        for (int page = 0; page < Meta.COUNT; page++) {
            out.write(new Meta(page, meta.pageSize(), root, Meta.NO_FREELIST, pages.next(), even + page).bytes());
        }
        out.flush();
    }
}
