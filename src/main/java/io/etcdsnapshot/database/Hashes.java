package io.etcdsnapshot.database;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.database.bolt.Tree;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.zip.CRC32C;

/**
 * The two figures by which a snapshot can be compared with what etcd's own tools print.
 *
 * @param status the hash of {@code etcdutl snapshot status}, which differs from member to member
 * @param keyValues the HashKV that each member gives at the snapshot's revision and compaction; absent if there are too
 *     many keys to tell which rows are live
 */
public record Hashes(long status, OptionalLong keyValues) {
    /** @param lastRows as an earlier walk has filled it */
    static Hashes of(Tree tree, Contents contents, LastRows lastRows) throws IOException {
        var status = new CRC32C();
        var keyValues = new KeyValues(contents.compacted(), lastRows);
        tree.forEachBucket(bucket -> {
            status.update(bucket.key());
            boolean isHistory = Row.text(bucket.key()).equals("key");
            tree.forEachRow(bucket, row -> {
                if (isHistory) {
                    keyValues.add(row);
                }
                status.update(row.key());
                if (!row.isBucket()) {
                    row.value().addTo(status);
                }
            });
        });
        return new Hashes(
                status.getValue(),
                lastRows.isExact() ? OptionalLong.of(keyValues.crc.getValue()) : OptionalLong.empty());
    }

    /** It leaves out the rows that a compaction may or may not have removed yet, so that all members agree. */
    private static final class KeyValues {
        private final CRC32C crc = new CRC32C();
        private final long compacted;
        private final LastRows lastRows;
        private long rows;

        KeyValues(long compacted, LastRows lastRows) {
            this.compacted = compacted;
            this.lastRows = lastRows;
            crc.update("key".getBytes(US_ASCII));
        }

        void add(Row row) throws IOException {
            Change change = Change.read(row);
            boolean superseded =
                    change.revision() <= compacted && lastRows.liveKeys() > 0 && !lastRows.isLive(change.key(), rows);
            boolean deletedAtTheMark = change.revision() == compacted && change.kind() == Change.Kind.DELETE;
            if (!superseded && !deletedAtTheMark) {
                crc.update(row.key());
                row.value().addTo(crc);
            }
            rows++;
        }
    }
}
