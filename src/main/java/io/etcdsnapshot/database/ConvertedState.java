package io.etcdsnapshot.database;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.database.bolt.Slice;
import io.etcdsnapshot.database.bolt.Transaction;
import io.etcdsnapshot.database.bolt.TreeWriter;
import io.etcdsnapshot.snapshot.DatastoreKind;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes the live keys of a SQLite datastore as etcd's database, with no history and no members. It has no checksum yet. */
public final class ConvertedState {
    /** A row of the {@code cluster} bucket, which etcd passes over. */
    static final String ORIGIN = "convertedFrom";

    /** A restore expects to find them. */
    private static final List<String> EMPTY_BUCKETS =
            List.of("alarm", "auth", "authRoles", "authUsers", "members", "members_removed");

    private final Transaction transaction;
    private final TreeWriter history;
    private final Leases leases = new Leases(Map.of());

    public ConvertedState(FileChannel emptyFile) throws IOException {
        this.transaction = Transaction.ofNewFile(emptyFile);
        this.history = transaction.behind("key");
    }

    /** They must come oldest first. */
    public void add(Revision ofOneKey) throws IOException {
        Row row = ofOneKey.row(0);
        leases.see(Change.read(row), ofOneKey.writes().getFirst().ttl());
        history.add(row.key(), row.value());
    }

    /** The marks of a compaction keep the revision, even if its own row was no live key's. */
    public void finishAt(long revision) throws IOException {
        Slice mark = Slice.of(Change.keyOf(revision));
        transaction.replace("key", history);
        transaction.replace("lease", leases.rowsOf(leases.inUse()));
        transaction.replace("meta", new TreeMap<>(Map.of("scheduledCompactRev", mark, "finishedCompactRev", mark)));
        transaction.replace(
                "cluster",
                new TreeMap<>(Map.of(ORIGIN, Slice.of(DatastoreKind.SQLITE.id().getBytes(US_ASCII)))));
        for (String bucket : EMPTY_BUCKETS) {
            transaction.replace(bucket, new TreeMap<>());
        }
        transaction.commit();
    }
}
