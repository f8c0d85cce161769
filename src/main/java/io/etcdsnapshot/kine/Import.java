package io.etcdsnapshot.kine;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.KeySpace;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.snapshot.DatastoreKind;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.ToLongFunction;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;

/** Writes a snapshot's live keys as kine's table. kine adds its indexes and chooses its journal mode when it starts. */
public final class Import {
    private static final String TABLE = """
            CREATE TABLE kine (
              id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, created INTEGER, deleted INTEGER, create_revision INTEGER,
              prev_revision INTEGER, lease INTEGER, value BLOB, old_value BLOB)""";

    /** kine finds no name that is stored as bytes. */
    private static final String INSERT =
            "INSERT OR IGNORE INTO kine VALUES (?, CAST(? AS TEXT), 1, 0, 0, ?, ?, ?, NULL)";

    private final PreparedStatement insert;
    private final long snapshotRevision;
    private long spare;

    private Import(PreparedStatement insert, long snapshotRevision, long revision) {
        this.insert = insert;
        this.snapshotRevision = snapshotRevision;
        this.spare = revision;
    }

    /** Each row needs a revision of its own: the marker, and all but one of the keys that etcd wrote together. */
    public static long leastBump(Contents snapshot) {
        return snapshot.datastore() == DatastoreKind.SQLITE ? 1 : snapshot.keys() + 1;
    }

    /**
     * The caller syncs the file.
     *
     * @param revision at which kine is to go on. All before it counts as compacted, so that every watcher has to list again.
     */
    public static void write(Database snapshot, long revision, Path file) throws IOException {
        var config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.OFF);
        config.setSynchronous(SQLiteConfig.SynchronousMode.OFF);
        String url = "jdbc:sqlite:" + PrivateFiles.create(file).toUri();
        try (Connection connection = config.createConnection(url);
                Statement create = connection.createStatement()) {
            connection.setAutoCommit(false);
            create.execute(TABLE);
            try (PreparedStatement insert = connection.prepareStatement(INSERT)) {
                new Import(insert, snapshot.head().revision(), revision).addAll(snapshot, revision);
            }
            connection.commit();
        } catch (SQLException e) {
            throw new FileSystemException(
                    file.toString(),
                    null,
                    e.getErrorCode() == SQLiteErrorCode.SQLITE_FULL.code
                            ? "No space left on device"
                            : Causes.rootMessage(e));
        }
    }

    private void addAll(Database snapshot, long revision) throws SQLException {
        ToLongFunction<Entry> ttls = snapshot.ttls();
        // Beside a second marker, kine would delete both, and the raised revision with them.
        for (Entry entry : KeySpace.of(snapshot, key -> !KineRow.MARKERS.contains(key.toString()))
                .oldestFirst()) {
            Interrupted.check();
            byte[] name = entry.key().bytes();
            byte[] value = entry.value(Integer.MAX_VALUE);
            long ttl = ttls.applyAsLong(entry);
            if (!add(entry.revision(), name, 0, ttl, value)
                    && (--spare <= snapshotRevision || !add(spare, name, 0, ttl, value))) {
                throw Failure.usage(
                        "the revision is not raised enough to give each key its own", "give a larger --bump-revision");
            }
        }
        add(revision, KineRow.MARKER.getBytes(US_ASCII), revision - 1, 0, new byte[0]);
    }

    /** Returns false if the id is taken. */
    private boolean add(long id, byte[] name, long previous, long ttl, byte[] value) throws SQLException {
        insert.setLong(1, id);
        insert.setBytes(2, name);
        insert.setLong(3, previous);
        insert.setLong(4, ttl);
        insert.setBytes(5, value);
        return insert.executeUpdate() == 1;
    }
}
