package io.etcdsnapshot.database;

import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.database.bolt.Slice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * One row of etcd's {@code key} bucket: a key was written or deleted.
 *
 * @param sub its place among the changes of its revision
 * @param version 1 for the write that created the key
 * @param lease the id of the key's, or 0
 * @param row etcd's whole KeyValue message
 */
record Change(long revision, long sub, Kind kind, Slice key, Slice value, long version, long lease, Slice row) {
    enum Kind {
        PUT,
        DELETE,
        /** The empty row by which a restore moves the revision ahead. */
        BUMP
    }

    /** The revision, an underscore and the sub-revision. A deletion adds a {@code t}. */
    static final int REVISION_LENGTH = 17;

    static boolean isRevision(byte[] bytes) {
        return bytes.length == REVISION_LENGTH && bytes[8] == '_' && bytes[0] >= 0;
    }

    /** The key of a revision's first change, which is also the form of a compaction mark. */
    static byte[] keyOf(long revision) {
        return ByteBuffer.allocate(REVISION_LENGTH)
                .putLong(revision)
                .put((byte) '_')
                .array();
    }

    static byte[] keyOf(long revision, int sub, boolean deletion) {
        byte[] key = Arrays.copyOf(keyOf(revision), REVISION_LENGTH + (deletion ? 1 : 0));
        ByteBuffer.wrap(key).putLong(9, sub);
        if (deletion) {
            key[REVISION_LENGTH] = 't';
        }
        return key;
    }

    static Change read(Row row) throws IOException {
        byte[] at = row.key();
        boolean deletion = at.length == REVISION_LENGTH + 1 && at[REVISION_LENGTH] == 't';
        row.require(
                (deletion || at.length == REVISION_LENGTH) && at[8] == '_' && at[0] >= 0,
                "holds a row whose key is no revision");
        ByteBuffer numbers = ByteBuffer.wrap(at);
        long revision = numbers.getLong(0);
        long sub = numbers.getLong(9);

        Slice key = row.value().part(0, 0);
        Slice value = key;
        long created = 0;
        long modified = 0;
        long version = 0;
        long lease = 0;
        for (var fields = new Fields(row.value()); fields.next(); ) {
            switch (fields.number()) {
                case 1 -> key = fields.bytes();
                case 2 -> created = fields.integer();
                case 3 -> modified = fields.integer();
                case 4 -> version = fields.integer();
                case 5 -> value = fields.bytes();
                case 6 -> lease = fields.integer();
                default -> {}
            }
        }
        Kind kind = deletion ? Kind.DELETE : row.value().length() == 0 ? Kind.BUMP : Kind.PUT;
        row.require(kind == Kind.BUMP || key.length() > 0, "holds a change to no key");
        row.require(
                kind != Kind.PUT || (modified == revision && created > 0 && created <= revision && version > 0),
                "holds a change whose revisions do not agree");
        return new Change(revision, sub, kind, key, value, version, lease, row.value());
    }
}
