package io.etcdsnapshot.database;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.text.Json;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * A few changes to a snapshot's file, made as bbolt would make them: the pages that change are written anew at the end,
 * and the old ones become free. So the work does not grow with the file. The result has no checksum until it is sealed.
 */
public final class Amendment {
    private static final byte[] NOTHING = {};

    private final Map<String, Consumer<Map<String, Slice>>> edits = new HashMap<>();
    private OptionalLong bumpedTo = OptionalLong.empty();

    /** An alarm outlives a restore, and would block every write of the new cluster. */
    public Amendment withoutAlarms() {
        return emptying("alarm");
    }

    /** Lets anyone read it, which is fit only for a copy that nobody else can reach. */
    public Amendment withoutLogins() {
        return removing("auth", "authEnabled");
    }

    /** Moves the revision ahead, and marks all before it as compacted, so that every watcher has to list again. */
    public Amendment bumpedTo(long revision) {
        bumpedTo = OptionalLong.of(revision);
        return putting("meta", "scheduledCompactRev", Change.keyOf(revision))
                .putting("meta", "finishedCompactRev", Change.keyOf(revision));
    }

    /** Makes it the database of a new cluster, whose log holds no more than one entry for each member. */
    public Amendment founding(List<Contents.Member> members) {
        emptying("members").emptying("members_removed");
        for (Contents.Member member : members) {
            ObjectNode json = Json.object().put("id", new BigInteger(Long.toUnsignedString(member.id())));
            json.set("peerURLs", Json.array(member.peerUrls()));
            json.put("name", member.name());
            putting("members", Long.toHexString(member.id()), Json.compact(json).getBytes(UTF_8));
        }
        return putting("meta", "consistent_index", number(members.size()))
                .putting("meta", "term", number(RaftStart.TERM))
                .removing("meta", "confState");
    }

    private static byte[] number(long value) {
        return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
    }

    private Amendment emptying(String bucket) {
        return editing(bucket, Map::clear);
    }

    private Amendment putting(String bucket, String key, byte[] value) {
        return editing(bucket, rows -> rows.put(key, Slice.of(value)));
    }

    private Amendment removing(String bucket, String key) {
        return editing(bucket, rows -> rows.remove(key));
    }

    private Amendment editing(String bucket, Consumer<Map<String, Slice>> edit) {
        edits.merge(bucket, edit, Consumer::andThen);
        return this;
    }

    /** Changes a snapshot whose pages have been checked, in place. The caller syncs it. */
    public void applyTo(FileChannel file) throws IOException {
        Meta meta = Meta.of(file::read, file.size());
        long end = meta.pages() * meta.pageSize();
        var out = new BufferedOutputStream(
                Channels.newOutputStream(file.truncate(end).position(end)));
        var pages = new Pages(out, meta.pageSize(), meta.pages());
        var tree = new Tree(file::read, meta);

        var buckets = new TreeMap<String, Slice>();
        tree.forEachBucket(bucket -> buckets.put(Buckets.text(bucket.key()), amended(bucket, tree, pages)));
        for (String name : edits.keySet()) {
            if (!buckets.containsKey(name)) {
                buckets.put(name, rewritten(name, new TreeMap<>(), pages));
            }
        }
        long root = pages.leaf(rows(buckets, true));
        out.flush();

        file.position(0);
        // bbolt writes each transaction to the page that its number's last bit names.
        long even = (meta.transaction() | 1) + 1;
        for (int page = 0; page < 2; page++) {
            out.write(new Meta(page, meta.pageSize(), root, Meta.NO_FREELIST, pages.next(), even + page).bytes());
        }
        out.flush();
    }

    /** The bucket's header, as it is to be. */
    private Slice amended(Row bucket, Tree tree, Pages pages) throws IOException {
        String name = Buckets.text(bucket.key());
        if (name.equals("key") && bumpedTo.isPresent()) {
            return withBump(tree.rightEdge(bucket), pages);
        } else if (!edits.containsKey(name)) {
            return bucket.value();
        }
        var rows = new TreeMap<String, Slice>();
        tree.forEachRow(bucket, row -> rows.put(Buckets.text(row.key()), row.value()));
        return rewritten(name, rows, pages);
    }

    private Slice rewritten(String bucket, SortedMap<String, Slice> rows, Pages pages) throws IOException {
        requireNonNull(edits.get(bucket)).accept(rows);
        return header(pages.leaf(rows(rows, false)));
    }

    /** The new row is the last of all, so only the last leaf and the branches above it change. */
    private Slice withBump(Tree.Edge edge, Pages pages) throws IOException {
        var last = new ArrayList<>(edge.leaf());
        last.add(Row.of(false, Change.keyOf(bumpedTo.orElseThrow()), Slice.of(NOTHING)));
        long page = pages.leaf(last);
        for (List<Tree.Child> branch : edge.branches().reversed()) {
            var children = new ArrayList<>(branch);
            children.add(new Tree.Child(children.removeLast().key(), page));
            page = pages.branch(children);
        }
        return header(page);
    }

    private static Slice header(long root) {
        return Slice.of(ByteBuffer.allocate(Tree.HEADER)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(root)
                .array());
    }

    /** Text in ISO 8859-1 sorts as its bytes do. */
    private static List<Row> rows(SortedMap<String, Slice> rows, boolean areBuckets) {
        return rows.entrySet().stream()
                .map(row -> Row.of(areBuckets, row.getKey().getBytes(ISO_8859_1), row.getValue()))
                .toList();
    }

    /** Gives an amended file the checksum that makes it a snapshot again. */
    public static void seal(FileChannel file) throws IOException {
        MessageDigest digest = Digests.sha256();
        ByteBuffer block = ByteBuffer.allocate(Window.SIZE);
        for (file.position(0); file.read(block.clear()) > 0; ) {
            digest.update(block.flip());
        }
        Channels.newOutputStream(file).write(digest.digest());
    }
}
