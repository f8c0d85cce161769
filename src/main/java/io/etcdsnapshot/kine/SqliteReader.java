package io.etcdsnapshot.kine;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.database.Watch;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.os.Terminal;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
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
import java.util.function.BooleanSupplier;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteLimits;
import org.sqlite.SQLiteOpenMode;

/** A connection that only reads, to files that someone else may change or replace at any time. It is for one thread. */
final class SqliteReader implements AutoCloseable {
    private static final Duration LOCK_WAIT = Duration.ofSeconds(5);
    private static final int ATTEMPTS = 20;
    private static final int LARGEST_VALUE = Watch.LARGEST_REVISION / 2;

    @FunctionalInterface
    interface Work<T> {
        T run(SqliteReader reader) throws SQLException, Damaged;
    }

    /** The files were replaced, or a server has started or stopped on them. What has been read may not fit together. */
    private static final class Disturbed extends RuntimeException {
        private final Failure ifItLasts;

        Disturbed(Failure ifItLasts) {
            this.ifItLasts = ifItLasts;
        }
    }

    private final SqliteFiles files;
    private final Sharing sharing;
    private final List<String> identity;
    private final List<String> asOpened;
    private final SQLiteConnection connection;
    private final Map<String, PreparedStatement> statements = new HashMap<>();

    private SqliteReader(SqliteFiles files) throws IOException, SQLException {
        var config = new SQLiteConfig();
        config.setReadOnly(true);
        config.setOpenMode(SQLiteOpenMode.OPEN_URI);
        config.setBusyTimeout((int) LOCK_WAIT.toMillis());
        this.files = files;
        this.asOpened = Sharing.describe(files, true);
        this.sharing = Sharing.of(files);
        this.identity = takesLocks() ? Sharing.describe(files, false) : asOpened;
        requireFitToOpen(files);
        this.connection = (SQLiteConnection) config.createConnection(sharing.url(files));
    }

    /** Opens them for some work, which is begun anew if they change under it. */
    static <T> T use(SqliteFiles files, Work<T> work) throws Damaged {
        for (int attempt = 1; ; attempt++) {
            try {
                return useOnce(files, work);
            } catch (Disturbed e) {
                if (attempt == ATTEMPTS) {
                    throw e.ifItLasts;
                }
                Interrupted.sleep(Duration.ofMillis(10L * attempt));
            }
        }
    }

    private static <T> T useOnce(SqliteFiles files, Work<T> work) throws Damaged {
        try (var reader = new SqliteReader(files.real())) {
            var _ = reader.transaction(SqliteReader::setUp);
            return work.run(reader);
        } catch (Damaged e) {
            throw e;
        } catch (IOException e) {
            throw Failure.cannot("read", files, e);
        } catch (SQLException e) {
            throw failure(files, e);
        }
    }

    /** Even to read, SQLite would remove the log of an empty database, and make one where it finds a rollback journal. */
    private static void requireFitToOpen(SqliteFiles files) throws IOException {
        long size = Files.size(files.database());
        if (size < SqliteLog.SMALLEST_PAGE && (size > 0 || files.log().toFile().length() > 0)) {
            throw new Damaged("it is cut short, to " + Text.count(size, "byte"));
        } else if (files.rollbackJournal().toFile().length() > 0) {
            // A server has one for a moment, as it turns a new file to WAL mode.
            throw new Disturbed(Failure.busy(
                    files + " is locked by another program, or one has left a write half done in "
                            + files.rollbackJournal().getFileName(),
                    "end that program, and open the file once with sqlite3 if this goes on"));
        }
    }

    private boolean setUp() throws SQLException, Damaged {
        if (takesLocks()) {
            // Suspended in the middle of a read, we would hold up every write of the server's.
            Terminal.refuseSuspension();
        }
        connection.setLimit(SQLiteLimits.SQLITE_LIMIT_LENGTH, LARGEST_VALUE);
        try (Statement pragma = connection.createStatement()) {
            if (sharing == Sharing.WITH_LOG) {
                pragma.execute("PRAGMA locking_mode = EXCLUSIVE");
            }
            pragma.execute("PRAGMA cell_size_check = ON");
            pragma.execute("PRAGMA temp_store = MEMORY");
        }
        connection.setAutoCommit(false);
        // SQLite would fill it up with zeroes.
        if (number("SELECT count(*) FROM sqlite_schema") > 0
                && files.database().toFile().length() % number("PRAGMA page_size") != 0) {
            throw new Damaged("it is cut short in the middle of a page");
        }
        return true;
    }

    SqliteFiles files() {
        return files;
    }

    /** Whether its transactions take locks, for which a server may have to wait. */
    boolean takesLocks() {
        return sharing == Sharing.LOCKED;
    }

    /** Whether no server has started on them or written to them since they were opened. */
    boolean isUntouched() {
        try {
            return asOpened.equals(Sharing.describe(files, true));
        } catch (IOException e) {
            return false;
        }
    }

    /** Files that have changed meanwhile explain any result, and any error. */
    <T> T transaction(Work<T> work) throws Damaged {
        T result;
        try {
            try {
                result = work.run(this);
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
            if (!identity.equals(Sharing.describe(files, !takesLocks()))) {
                throw new Disturbed(Failure.busy(
                        files + " kept changing while it was being read", "try again once its server has started"));
            }
        } catch (IOException e) {
            throw Failure.cannot("read", files, e);
        }
    }

    private static RuntimeException failure(SqliteFiles files, SQLException e) throws Damaged {
        Interrupted.check();
        Failure unreadable = Failure.of("cannot read " + files + ": " + Causes.rootMessage(e), e);
        return switch (SQLiteErrorCode.getErrorCode(e.getErrorCode())) {
            case SQLITE_CORRUPT -> throw new Damaged("it is corrupt, or cut short", e);
            case SQLITE_NOTADB -> throw new Damaged("it does not start as a SQLite database does", e);
            case SQLITE_TOOBIG ->
                throw new Damaged("one of its values is past the limit of " + Text.bytes(LARGEST_VALUE), e);
            case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL ->
                Failure.busy(files + " is locked by another program", "end that, or try again later");
            // The log's index is being made or removed, which a reader that may not write cannot wait for.
            case SQLITE_READONLY, SQLITE_CANTOPEN ->
                obstacleTo(files).<RuntimeException>map(failure -> failure).orElse(new Disturbed(unreadable));
            default -> unreadable;
        };
    }

    /** SQLite does not say why it cannot open a file. */
    private static Optional<Failure> obstacleTo(SqliteFiles files) {
        for (Path file : files.all()) {
            try {
                file.getFileSystem().provider().checkAccess(file, AccessMode.READ);
            } catch (IOException e) {
                if (file.equals(files.database()) || !(e instanceof NoSuchFileException)) {
                    return Optional.of(Failure.cannot("read", file, e));
                }
            }
        }
        return Optional.empty();
    }

    /** Only within a {@link #transaction}. The caller closes the result. */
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

    /** 0 if there is no row. */
    long number(String sql, Object... arguments) throws SQLException {
        try (ResultSet row = query(sql, arguments)) {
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

    /** As {@link #texts}, or empty if it had to be given up. */
    Optional<List<String>> textsUnless(BooleanSupplier giveUp, String sql, Object... arguments) throws SQLException {
        ProgressHandler.setHandler(connection, 100, new ProgressHandler() {
            @Override
            protected int progress() {
                return Thread.currentThread().isInterrupted() || giveUp.getAsBoolean() ? 1 : 0;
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

    /** If a server has emptied the log just before SQLite read it, closing would remove it. That connection is left open for good. */
    @Override
    public void close() throws SQLException {
        if (sharing != Sharing.WITH_LOG || isUntouched()) {
            connection.close();
        }
    }
}
