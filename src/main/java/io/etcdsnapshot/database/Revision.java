package io.etcdsnapshot.database;

import io.etcdsnapshot.base.Digests;
import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.database.bolt.Slice;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** All that one transaction of etcd's has changed, in the form in which its database stores that. */
public record Revision(long number, List<Write> writes) {
    /** Stands for the {@link #digest} of a revision whose rows are not to be had. */
    public static final long UNKNOWN = 0;

    /**
     * One row of the history.
     *
     * @param row etcd's KeyValue message, of which a deletion holds only the key
     * @param ttl the seconds for which the key's lease was granted, or 0 if it has none or that is unknown
     */
    @SuppressWarnings("ArrayRecordComponent") // Writes are never compared.
    public record Write(boolean isDeletion, byte[] row, long ttl) {
        public static Write deletion(byte[] key) {
            return new Write(true, new Message().bytes(1, key).toBytes(), 0);
        }

        /** Keys with the same TTL share a lease, whose id is that TTL. */
        public static Write put(byte[] key, long created, long modified, long version, byte[] value, long ttl) {
            Message row = new Message()
                    .bytes(1, key)
                    .number(2, created)
                    .number(3, modified)
                    .number(4, version);
            // etcd leaves out what is empty, and its HashKV is of these bytes.
            if (value.length > 0) {
                row.bytes(5, value);
            }
            if (ttl > 0) {
                row.number(6, ttl);
            }
            return new Write(false, row.toBytes(), ttl);
        }
    }

    /**
     * What a write means for its key.
     *
     * @param value absent for a deletion
     * @param version 1 for the write that created the key, and 0 for a deletion
     */
    public record Effect(Key key, Optional<Entry> value, long version) {}

    /** Tells this revision from one of the same number in another history. It is of the last row alone. */
    public long digest() {
        Row last = row(writes.size() - 1);
        return Entry.reading(() -> digestOf(last.key(), last.value()));
    }

    /** Whether nothing shows two revisions of one number to be of different histories. */
    public static boolean agree(long digest, long other) {
        return digest == other || digest == UNKNOWN || other == UNKNOWN;
    }

    static long digestOf(byte[] key, Slice row) throws IOException {
        MessageDigest digest = Digests.sha256();
        digest.update(key);
        row.writeTo(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
        return ByteBuffer.wrap(digest.digest()).getLong();
    }

    /** Of its rows. */
    public int size() {
        return writes.stream().mapToInt(write -> write.row().length).sum();
    }

    public List<Effect> effects() {
        return IntStream.range(0, writes.size())
                .mapToObj(sub -> Entry.reading(() -> effect(sub)))
                .toList();
    }

    private Effect effect(int sub) throws IOException {
        Change change = Change.read(row(sub));
        var key = new Key(change.key().bytes());
        return new Effect(
                key,
                change.kind() == Change.Kind.PUT ? Optional.of(new Entry(key, change)) : Optional.empty(),
                change.version());
    }

    Row row(int sub) {
        Write write = writes.get(sub);
        return Row.of(false, Change.keyOf(number, sub, write.isDeletion()), Slice.of(write.row()));
    }
}
