package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.KeyValue;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.bolt.Source;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Writes small bbolt files, with none of the main code's help. Its pages are small, so that few rows make a deep tree. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer here is newly allocated.
public final class BoltFile {
    public static final int PAGE = 1024;

    private static final int HEADER = 16;
    private static final int FAN_OUT = 4;

    @SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
    private record Entry(byte[] key, byte[] value, long child) {}

    private final Map<String, NavigableMap<byte[], byte[]>> buckets = new TreeMap<>();
    private final ByteArrayOutputStream pages = new ByteArrayOutputStream();
    private final Map<String, Long> created = new HashMap<>();
    private long revision = 1;
    private long[] free = {};

    /** The database of an etcd that has taken no write. */
    public BoltFile() {
        bucket("key");
        row("meta", "consistent_index".getBytes(UTF_8), new byte[8]);
    }

    public NavigableMap<byte[], byte[]> bucket(String name) {
        return buckets.computeIfAbsent(name, _ -> new TreeMap<>(Arrays::compareUnsigned));
    }

    public BoltFile without(String bucket) {
        buckets.remove(bucket);
        return this;
    }

    public BoltFile row(String bucket, byte[] key, byte[] value) {
        bucket(bucket).put(key, value);
        return this;
    }

    public BoltFile row(String bucket, String key, String value) {
        return row(bucket, key.getBytes(UTF_8), value.getBytes(UTF_8));
    }

    public BoltFile put(String key, byte[] value) {
        revision++;
        return row(
                "key",
                revisionKey(revision, ""),
                KeyValue.newBuilder()
                        .setKey(ByteString.copyFromUtf8(key))
                        .setCreateRevision(created.computeIfAbsent(key, _ -> revision))
                        .setModRevision(revision)
                        .setVersion(1)
                        .setValue(ByteString.copyFrom(value))
                        .build()
                        .toByteArray());
    }

    public BoltFile withKeys(int count) {
        IntStream.range(0, count).forEach(i -> put("/key-" + i, ("value " + i).getBytes(UTF_8)));
        return this;
    }

    public BoltFile delete(String key) {
        created.remove(key);
        return row(
                "key",
                revisionKey(++revision, "t"),
                KeyValue.newBuilder()
                        .setKey(ByteString.copyFromUtf8(key))
                        .build()
                        .toByteArray());
    }

    public BoltFile ofCluster(String id) {
        return put("/registry/namespaces/kube-system", namespace(id).getBytes(UTF_8));
    }

    public static String namespace(String uid) {
        return "{\"kind\":\"Namespace\",\"metadata\":{\"uid\":\"" + uid + "\"}}";
    }

    /** Adds a member to the cluster, under an id of no meaning. */
    public BoltFile withMember(String name, String... peerUrls) {
        return withMember(bucket("members").size() + 1, name, peerUrls);
    }

    public BoltFile withMember(long id, String name, String... peerUrls) {
        return row(
                "members",
                Long.toHexString(id),
                "{\"id\":%d,\"name\":\"%s\",\"peerURLs\":[\"%s\"]}"
                        .formatted(id, name, String.join("\",\"", peerUrls)));
    }

    public BoltFile ofVersion(String version) {
        return row("cluster", "clusterVersion", version);
    }

    /** 1 is NOSPACE and 2 is CORRUPT. */
    public BoltFile withAlarm(int number) {
        return row("alarm", new byte[] {8, 1, 16, (byte) number}, new byte[0]);
    }

    public BoltFile withFreelist(long... pageNumbers) {
        free = pageNumbers;
        return this;
    }

    public static byte[] revisionKey(long main, String mark) {
        return ByteBuffer.allocate(17 + mark.length())
                .putLong(main)
                .put((byte) '_')
                .putLong(0)
                .put(mark.getBytes(UTF_8))
                .array();
    }

    public byte[] snapshot() {
        return Samples.withChecksum(database());
    }

    /** Its snapshot, read from memory. */
    public Database opened() {
        byte[] bytes = snapshot();
        return Database.inSnapshot(source(bytes), bytes.length);
    }

    public static Source source(byte[] bytes) {
        return (into, at) -> {
            int count = (int) Math.min(into.remaining(), bytes.length - at);
            into.put(bytes, (int) at, count);
            return count;
        };
    }

    /** The {@code key} bucket starts at page 2, and the root comes last. The other buckets lie within the root. */
    public byte[] database() {
        pages.reset();
        var roots = new ArrayList<Entry>();
        buckets.forEach((name, rows) -> {
            List<Entry> entries = rows.entrySet().stream()
                    .map(row -> new Entry(row.getKey(), row.getValue(), 0))
                    .toList();
            byte[] inline = name.equals("key") ? new byte[0] : node(entries, false, 0);
            ByteBuffer value = littleEndian(HEADER + inline.length).putLong(inline.length == 0 ? tree(entries) : 0);
            roots.add(
                    new Entry(name.getBytes(UTF_8), value.putLong(0).put(inline).array(), 0));
        });
        long freelist = free.length == 0 ? -1 : append(freelist());
        long root = append(node(roots, false, 1));

        ByteBuffer file = littleEndian(2 * PAGE + pages.size());
        for (int number = 0; number < 2; number++) {
            file.position(number * PAGE).putLong(number).putLong(4);
            file.putInt(0xED0CDAED)
                    .putInt(2)
                    .putInt(PAGE)
                    .putInt(0)
                    .putLong(root)
                    .putLong(0);
            file.putLong(freelist).putLong(file.capacity() / PAGE).putLong(9 - number);
            sumMeta(file.array(), number * PAGE);
        }
        return file.put(2 * PAGE, pages.toByteArray()).array();
    }

    /** Makes the checksum of the meta page at this offset hold again. */
    public static void sumMeta(byte[] file, int offset) {
        long hash = 0xcbf29ce484222325L;
        for (int at = offset + HEADER; at < offset + 72; at++) {
            hash = (hash ^ (file[at] & 0xFF)) * 1099511628211L;
        }
        ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).putLong(offset + 72, hash);
    }

    private long tree(List<Entry> rows) {
        List<Entry> level = rows;
        boolean branch = false;
        for (; level.size() > FAN_OUT; branch = true) {
            var above = new ArrayList<Entry>();
            for (int i = 0; i < level.size(); i += FAN_OUT) {
                List<Entry> some = level.subList(i, Math.min(level.size(), i + FAN_OUT));
                above.add(new Entry(some.getFirst().key(), new byte[0], append(node(some, branch, 0))));
            }
            level = above;
        }
        return append(node(level, branch, 0));
    }

    private static byte[] node(List<Entry> entries, boolean branch, int flags) {
        int data = HEADER * (1 + entries.size());
        ByteBuffer node = littleEndian(data
                + entries.stream()
                        .mapToInt(entry -> entry.key().length + entry.value().length)
                        .sum());
        node.putLong(0)
                .putShort((short) (branch ? 1 : 2))
                .putShort((short) entries.size())
                .putInt(0);
        for (Entry entry : entries) {
            int distance = data - node.position();
            if (branch) {
                node.putInt(distance).putInt(entry.key().length).putLong(entry.child());
            } else {
                node.putInt(flags).putInt(distance).putInt(entry.key().length).putInt(entry.value().length);
            }
            node.put(data, entry.key()).put(data + entry.key().length, entry.value());
            data += entry.key().length + entry.value().length;
        }
        return node.array();
    }

    private byte[] freelist() {
        ByteBuffer list = littleEndian(HEADER + 8 * free.length);
        list.putLong(0).putShort((short) 16).putShort((short) free.length).putInt(0);
        LongStream.of(free).forEach(list::putLong);
        return list.array();
    }

    private long append(byte[] node) {
        long number = 2L + pages.size() / PAGE;
        int count = Math.ceilDiv(node.length, PAGE);
        pages.writeBytes(littleEndian(count * PAGE)
                .put(node)
                .putLong(0, number)
                .putInt(12, count - 1)
                .array());
        return number;
    }

    private static ByteBuffer littleEndian(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }
}
