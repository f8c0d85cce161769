package io.etcdsnapshot.kine;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.database.Watch;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteLimits;
import org.sqlite.SQLiteOpenMode;

/** kine's table, open for reading in short transactions. It is for one thread. */
final class KineTable implements AutoCloseable {
    private static final Duration LOCK_WAIT = Duration.ofSeconds(5);
    private static final int ATTEMPTS = 20;
    private static final int LARGEST_VALUE = Watch.LARGEST_REVISION / 2;

    private static final String FIND_NAME_INDEX = """
            SELECT list.name FROM pragma_index_list('kine') list, pragma_index_info(list.name) part
            WHERE NOT list.partial GROUP BY list.name
            HAVING group_concat(part.name ORDER BY part.seqno) IN ('name', 'name,id')""";

    /**
     * Where the table stands.
     *
     * @param compacted up to here, rows may be gone that later ones have superseded
     * @param markerRow the id of the row that says so, which only a restore changes
     */
    record Head(long revision, long compacted, long markerRow) {}

    /** One transaction. It should end once it {@link #isOverdue}. */
    record Read(Head head, long deadline) {
        boolean isOverdue() {
            return System.nanoTime() - deadline > 0;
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

    /** The files were replaced, or a server has started or stopped on them. What has been read may not fit together. */
    private static final class Disturbed extends RuntimeException {}

    private final SqliteFiles files;
    private final Sharing sharing;
    private final List<String> identity;
    private final SQLiteConnection connection;
    private final Map<String, PreparedStatement> statements = new HashMap<>();
    private final Pace pace = new Pace();
    private String findMarker = "";
    private boolean indexed;

    private KineTable(SqliteFiles files) throws IOException, SQLException {
        var config = new SQLiteConfig();
        config.setReadOnly(true);
        config.setOpenMode(SQLiteOpenMode.OPEN_URI);
        config.setBusyTimeout((int) LOCK_WAIT.toMillis());
        this.files = files;
        this.sharing = Sharing.of(files);
        this.identity = sharing.identify(files);
        this.connection = (SQLiteConnection) config.createConnection(sharing.url(files));
    }

    /** Opens it for some work, which is begun anew if the files change under it. */
    static <T> T use(SqliteFiles files, Work<T> work) throws Damaged {
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            try (var table = new KineTable(files.real())) {
                table.recognise();
                return work.on(table);
            } catch (Disturbed _) {
                Interrupted.sleep(Duration.ofMillis(10L * attempt));
            } catch (Damaged e) {
                throw e;
            } catch (IOException e) {
                throw Failure.cannot("read", files, e);
            } catch (SQLException e) {
                throw failure(files, e);
            }
        }
        throw Failure.busy(files + " kept changing while it was being read", "try again once its server has started");
    }

    static Head head(SqliteFiles files) throws Damaged {
        return use(files, table -> table.read(Read::head));
    }

    private void recognise() throws SQLException, Damaged {
        connection.setLimit(SQLiteLimits.SQLITE_LIMIT_LENGTH, LARGEST_VALUE);
        guarded(() -> {
            try (Statement pragma = connection.createStatement()) {
                if (sharing == Sharing.WITH_LOG) {
                    pragma.execute("PRAGMA locking_mode = EXCLUSIVE");
                }
                pragma.execute("PRAGMA cell_size_check = ON");
                pragma.execute("PRAGMA temp_store = MEMORY");
            }
            connection.setAutoCommit(false);
            requireKinesTable();
            indexed = !texts(FIND_NAME_INDEX).isEmpty();
            findMarker = "FROM kine WHERE name = '" + KineRow.MARKER + "'";
            if (!indexed) {
                // As after a restore, until kine has started. Each search would read the whole table.
                findMarker += " AND id IN (" + String.join(",", texts("SELECT id " + findMarker + " LIMIT 100")) + ")";
            }
            return true;
        });
    }

    private void requireKinesTable() throws SQLException, Damaged {
        List<String> tables = texts("SELECT name FROM sqlite_schema WHERE type = 'table'");
        if (files.database().toFile().length() % number("PRAGMA page_size") != 0) {
            throw new Damaged("it is cut short in the middle of a page");
        } else if (tables.contains("key_value") && !tables.contains("kine")) {
            throw Failure.of(
                    files + " is of a k3s from before kine, which this tool cannot read",
                    "have a newer k3s start on it once");
        } else if (tables.isEmpty()) {
            throw holdsNothing();
        } else if (!tables.contains("kine")
                || !texts("SELECT lower(name || iif(pk, ' ' || type, '')) FROM pragma_table_info('kine')")
                        .containsAll(List.of(
                                "id integer",
                                "name",
                                "created",
                                "deleted",
                                "create_revision",
                                "prev_revision",
                                "lease",
                                "value",
                                "old_value"))) {
            throw Failure.of(files + " is a SQLite database, but lacks kine's table", "name k3s's server/db/state.db");
        } else if (number("SELECT max(id) FROM kine") == 0) {
            throw holdsNothing();
        }
    }

    private Failure holdsNothing() {
        return Failure.of(
                files + " holds no rows",
                "wait if its server is starting, or else put the " + files.log().getFileName()
                        + " that belongs to it beside it");
    }

    /** Whether kine has made the index by which it finds a key. */
    boolean isIndexed() {
        return indexed;
    }

    /** Whether a server may be waiting for us. */
    boolean isShared() {
        return sharing == Sharing.LOCKED;
    }

    <T> T read(Query<T> query) throws Damaged {
        return read(Pace.USUAL_READ, query);
    }

    <T> T read(Duration length, Query<T> query) throws Damaged {
        Interrupted.check();
        if (isShared()) {
            pace.awaitTurn(length);
        }
        return guarded(() -> {
            long deadline = System.nanoTime() + length.toNanos();
            Head head;
            try (ResultSet row =
                    query("SELECT (SELECT max(id) FROM kine), max(prev_revision), max(id) " + findMarker)) {
                head = new Head(row.getLong(1), row.getLong(2), row.getLong(3));
            }
            pace.saw(head.revision());
            return query.in(new Read(head, deadline));
        });
    }

    @FunctionalInterface
    private interface Transaction<T> {
        T run() throws SQLException, Damaged;
    }

    /** Files that changed under us explain any result, and any error. */
    private <T> T guarded(Transaction<T> transaction) throws Damaged {
        T result;
        try {
            try {
                result = transaction.run();
            } finally {
                if (!connection.getAutoCommit()) {
                    connection.rollback();
                }
            }
        } catch (SQLException e) {
            requireUndisturbed();
            throw failure(files, e);
        } catch (Damaged | Failure e) {
            requireUndisturbed();
            throw e;
        }
        requireUndisturbed();
        return result;
    }

    private void requireUndisturbed() {
        try {
            if (!identity.equals(sharing.identify(files))) {
                throw new Disturbed();
            }
        } catch (IOException e) {
            throw Failure.cannot("read", files, e);
        }
    }

    private static RuntimeException failure(SqliteFiles files, SQLException e) throws Damaged {
        Interrupted.check();
        return switch (SQLiteErrorCode.getErrorCode(e.getErrorCode())) {
            case SQLITE_CORRUPT -> throw new Damaged("it is corrupt, or cut short", e);
            case SQLITE_NOTADB -> throw new Damaged("it does not start as a SQLite database does", e);
            case SQLITE_TOOBIG ->
                throw new Damaged("one of its values is past the limit of " + Text.bytes(LARGEST_VALUE), e);
            case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL ->
                Failure.busy(files + " is locked by another program", "end that, or try again later");
            // The log's index is being rewritten, which a reader that may not write cannot wait for.
            case SQLITE_READONLY -> new Disturbed();
            default ->
                files.all().stream()
                        .filter(file -> file.equals(files.database())
                                ? !Files.isReadable(file)
                                : Files.exists(file) && !Files.isReadable(file))
                        .map(file -> Failure.cannot(
                                "read",
                                file,
                                Files.notExists(file)
                                        ? new NoSuchFileException(file.toString())
                                        : new AccessDeniedException(file.toString())))
                        .findFirst()
                        .orElse(Failure.of("cannot read " + files + ": " + Causes.rootMessage(e), e));
        };
    }

    /** Only within a {@link #read}. The caller closes the result. */
    ResultSet query(String sql, Object... arguments) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        for (int i = 0; i < arguments.length; i++) {
            statement.setObject(i + 1, arguments[i]);
        }
        try {
            return statement.executeQuery();
        } catch (SQLException e) {
            statements.remove(sql); // The driver has closed it.
            throw e;
        }
    }

    Optional<KineRow> row(long id) throws SQLException, Damaged {
        try (ResultSet row = query("SELECT " + KineRow.COLUMNS + " FROM kine WHERE id = ?", id)) {
            return row.next() ? Optional.of(KineRow.of(row)) : Optional.empty();
        }
    }

    /** Of a revision, if its row is there. */
    long digestOf(long id) throws SQLException, Damaged {
        return row(id).map(row -> row.asChange().digest()).orElse(Revision.UNKNOWN);
    }

    long number(String sql) throws SQLException {
        try (ResultSet row = query(sql)) {
            return row.next() ? row.getLong(1) : 0;
        }
    }

    List<String> texts(String sql, Object... arguments) throws SQLException {
        var texts = new ArrayList<String>();
        try (ResultSet rows = query(sql, arguments)) {
            while (rows.next()) {
                texts.add(rows.getString(1));
            }
        }
        return texts;
    }

    /** As {@link #texts}, of a query that cannot be cut into parts. Empty if it had to make way for the server. */
    Optional<List<String>> textsInTime(Read read, String sql, Object... arguments) throws SQLException {
        ProgressHandler.setHandler(connection, 100, new ProgressHandler() {
            @Override
            protected int progress() {
                return Thread.currentThread().isInterrupted() || (isShared() && read.isOverdue()) ? 1 : 0;
            }
        });
        try {
            return Optional.of(texts(sql, arguments));
        } catch (SQLException e) {
            if (e.getErrorCode() != SQLiteErrorCode.SQLITE_INTERRUPT.code) {
                throw e;
            }
            Interrupted.check();
            return Optional.empty();
        } finally {
            ProgressHandler.clearHandler(connection);
        }
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
