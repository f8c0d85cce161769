package io.etcdsnapshot.kine;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.format.Damaged;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** kine's table, read in transactions that are short enough for a server not to notice. It is for one thread. */
final class KineTable {
    private static final List<String> COLUMNS = List.of(
            "id:integer",
            "name",
            "created",
            "deleted",
            "create_revision",
            "prev_revision",
            "lease",
            "value",
            "old_value");

    private static final String FIND_COLUMNS =
            "SELECT lower(name || iif(pk, ':' || type, '')) FROM pragma_table_info('kine')";

    private static final String FIND_NAME_INDEX = """
            SELECT list.name FROM pragma_index_list('kine') list, pragma_index_info(list.name) part
            WHERE NOT list.partial GROUP BY list.name
            HAVING group_concat(part.name ORDER BY part.seqno) IN ('name', 'name,id')""";

    private static final String MARKERS = "FROM kine WHERE name = '" + KineRow.MARKER + "'";

    /**
     * Where the table stands.
     *
     * @param compacted up to here, rows may be gone that later ones have superseded
     * @param markerRow the id of the row that says so, which only a restore changes
     */
    record Head(long revision, long compacted, long markerRow) {}

    /** One transaction. It should end once it {@link #isOverdue}. */
    record Read(SqliteReader sql, Head head, long deadline) {
        boolean isOverdue() {
            return System.nanoTime() - deadline > 0;
        }

        Optional<KineRow> row(long id) throws SQLException, Damaged {
            try (ResultSet row = sql.query("SELECT " + KineRow.COLUMNS + " FROM kine WHERE id = ?", id)) {
                return row.next() ? Optional.of(KineRow.of(row)) : Optional.empty();
            }
        }

        /** Of a revision, if its row is there. */
        long digestOf(long id) throws SQLException, Damaged {
            return row(id).map(row -> row.asChange().digest()).orElse(Revision.UNKNOWN);
        }
    }

    @FunctionalInterface
    interface Query<T> {
        T in(Read read) throws SQLException, Damaged;
    }

    @FunctionalInterface
    interface Work<T> {
        T on(KineTable table) throws Damaged;
    }

    private final SqliteReader reader;

    private final boolean indexed;
    private final String findHead;
    private final Pace pace = new Pace();

    private KineTable(SqliteReader reader) throws SQLException {
        requireKinesTable(reader);
        this.reader = reader;

        this.indexed = !reader.texts(FIND_NAME_INDEX).isEmpty();
        // After a restore there is no index until kine has started, and each search would read the whole table.
        this.findHead = "SELECT (SELECT max(id) FROM kine), max(prev_revision), max(id) " + MARKERS
                + (indexed
                        ? ""
                        : " AND id IN (" + String.join(",", reader.texts("SELECT id " + MARKERS + " LIMIT 100")) + ")");
    }

    /** As {@link SqliteReader#use}. */
    static <T> T use(SqliteFiles files, Work<T> work) throws Damaged {
        return SqliteReader.use(files, reader -> work.on(reader.transaction(_ -> new KineTable(reader))));
    }

    /** One transaction on a server's file, which fails if that is damaged. */
    static <T> T ask(SqliteFiles files, Query<T> query) {
        try {
            return use(files, table -> table.read(query));
        } catch (Damaged e) {
            throw damaged(files, e);
        }
    }

    static Failure damaged(SqliteFiles files, Damaged how) {
        return Failure.of(
                files + " cannot be read, because " + Causes.message(how),
                "bring the cluster back with `etcd-snapshot restore latest`",
                how);
    }

    private static void requireKinesTable(SqliteReader reader) throws SQLException {
        SqliteFiles files = reader.files();
        List<String> tables = reader.texts("SELECT name FROM sqlite_schema WHERE type = 'table'");
        boolean isKines = tables.contains("kine") && reader.texts(FIND_COLUMNS).containsAll(COLUMNS);
        if (tables.isEmpty() || (isKines && reader.number("SELECT max(id) FROM kine") == 0)) {
            throw Failure.of(
                    files + " holds no rows",
                    "wait if its server is starting, or else put the "
                            + files.log().getFileName() + " that belongs to it beside it");
        } else if (!isKines && tables.contains("key_value")) {
            throw Failure.of(
                    files + " is of a k3s from before kine, which this tool cannot read",
                    "have a newer k3s start on it once");
        } else if (!isKines) {
            throw Failure.of(files + " is a SQLite database, but lacks kine's table", "name k3s's server/db/state.db");
        }
    }

    /** Whether kine has made the index by which it finds a key. */
    boolean isIndexed() {
        return indexed;
    }

    <T> T read(Query<T> query) throws Damaged {
        return read(Pace.USUAL_READ, query);
    }

    /**
     * Of a query that cannot be cut into parts. Empty if it had to make way for a server.
     *
     * @param patient whether it may go on for as long as no server shows itself
     */
    Optional<List<String>> readWhole(boolean patient, String sql, Object... arguments) throws Damaged {
        return read(Pace.LONGEST_READ, read -> {
            var nextLook = new AtomicLong(read.deadline());
            return reader.textsUnless(
                    () -> reader.takesLocks() && isDue(nextLook) && !(patient && reader.isUntouched()), sql, arguments);
        });
    }

    private static boolean isDue(AtomicLong look) {
        long now = System.nanoTime();
        boolean due = now - look.get() > 0;
        if (due) {
            look.set(now + Pace.USUAL_READ.toNanos());
        }
        return due;
    }

    private <T> T read(Duration length, Query<T> query) throws Damaged {
        Interrupted.check();
        if (reader.takesLocks()) {
            pace.awaitTurn(length);
        }
        return reader.transaction(_ -> {
            long deadline = System.nanoTime() + length.toNanos();
            Head head;
            try (ResultSet row = reader.query(findHead)) {
                head = new Head(row.getLong(1), row.getLong(2), row.getLong(3));
            }
            pace.saw(head.revision());
            return query.in(new Read(reader, head, deadline));
        });
    }
}
