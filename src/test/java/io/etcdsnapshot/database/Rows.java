package io.etcdsnapshot.database;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import io.etcd.jetcd.api.KeyValue;
import io.etcdsnapshot.database.bolt.Meta;
import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.database.bolt.Tree;
import io.etcdsnapshot.snapshot.DatastoreKind;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Reads a database back in etcd's own terms, for comparing it with a live one. */
public final class Rows {
    /** In the order of the keys, as a range request has them. */
    public static List<KeyValue> liveIn(Database database) throws IOException {
        var live = new TreeMap<ByteString, KeyValue>(ByteString.unsignedLexicographicalComparator());
        database.forEachChange(row -> {
            KeyValue pair = KeyValue.parseFrom(row.value().bytes());
            if (Change.read(row).kind() == Change.Kind.PUT) {
                live.put(pair.getKey(), pair);
            } else {
                live.remove(pair.getKey());
            }
        });
        return List.copyOf(live.values());
    }

    /** The TTL of each. */
    public static Map<Long, Long> leasesOf(Database database) throws IOException {
        var ttls = new HashMap<Long, Long>();
        var tree = new Tree(database.source(), Meta.of(database.source(), database.size()));
        tree.forEachBucket(bucket -> {
            if (Row.text(bucket.key()).equals("lease")) {
                tree.forEachRow(bucket, row -> {
                    UnknownFieldSet lease =
                            UnknownFieldSet.parseFrom(row.value().bytes());
                    ttls.put(
                            lease.getField(1).getVarintList().getFirst(),
                            lease.getField(2).getVarintList().getFirst());
                });
            }
        });
        return ttls;
    }

    /** What an etcd would answer that had this history, and had compacted it up to a revision. */
    public static long hashKv(Database database, long compacted) throws IOException {
        var lastRows = new LastRows(LastRows.MOST_SLOTS);
        Meta meta = Meta.of(database.source(), database.size());
        long revision = new Buckets(new Tree(database.source(), meta), lastRows, false)
                .read()
                .revision();
        var marks = new Contents(
                revision, compacted, 0, 0, List.of(), Set.of(), "", DatastoreKind.ETCD, Optional.empty(), "", Set.of());
        return Hashes.of(new Tree(database.source(), meta), marks, lastRows)
                .keyValues()
                .orElseThrow();
    }

    private Rows() {}
}
