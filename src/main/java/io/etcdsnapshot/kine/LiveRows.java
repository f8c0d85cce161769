package io.etcdsnapshot.kine;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.format.Damaged;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Finds the last row of each key by a walk over the whole table, which needs no index. A compaction meanwhile does no harm: when it
 * takes a row that the walk has yet to see, it takes that key's earlier ones too, and those are then found to be gone.
 */
final class LiveRows {
    private static final String ROWS =
            "SELECT id, name, deleted, octet_length(value), typeof(name) = 'blob' OR deleted NOT IN (0, 1)%s FROM kine WHERE id > ? ORDER BY id";

    /** To reach the last byte of a value, SQLite has to follow all its pages. */
    private static final String THOROUGH = ROWS.formatted(", substr(value, -1), substr(old_value, -1)");

    private static final String QUICK = ROWS.formatted("");

    /** About what a snapshot takes for a key, besides its name and its value. */
    private static final int OVERHEAD = 96;

    private record Last(long id, long size) {}

    private final KineTable table;
    private final Map<String, Last> byName = new HashMap<>();
    private long revision = Long.MIN_VALUE;
    private long digest = Revision.UNKNOWN;
    private Optional<String> damage = Optional.empty();

    LiveRows(KineTable table) {
        this.table = table;
    }

    /** Goes on to the table's newest row. */
    void catchUp() throws Damaged {
        for (boolean done = false; !done; ) {
            try {
                done = table.read(this::readOn);
            } catch (Damaged e) {
                if (damage.isPresent()) {
                    throw e;
                }
                // It may lie in values that are only history.
                damage = Optional.of(Causes.message(e));
            }
        }
    }

    private boolean readOn(KineTable.Read read) throws SQLException, Damaged {
        try (ResultSet rows = read.sql().query(damage.isEmpty() ? THOROUGH : QUICK, revision)) {
            while (rows.next()) {
                see(rows);
                if (read.isOverdue()) {
                    return false;
                }
            }
        }
        if (revision != read.head().revision()) {
            throw new Damaged("its rows end at " + revision + ", before its revision "
                    + read.head().revision());
        }
        digest = read.digestOf(revision);
        return true;
    }

    private void see(ResultSet row) throws SQLException, Damaged {
        long id = row.getLong(1);
        String name = Row.text(KineRow.nameIn(row, id));
        if (id <= revision || row.getBoolean(5)) {
            throw new Damaged("its row " + id + " is garbled");
        } else if (row.getBoolean(3) || KineRow.MARKERS.contains(name)) {
            byName.remove(name);
        } else {
            byName.put(name, new Last(id, OVERHEAD + name.length() + row.getLong(4)));
        }
        revision = id;
    }

    long revision() {
        return revision;
    }

    long digest() {
        return digest;
    }

    /** What was wrong with the table, and did not stop the walk. */
    Optional<String> damage() {
        return damage;
    }

    /** Oldest first. Those that a compaction has removed since were deleted before the revision. */
    long[] ids() {
        return byName.values().stream().mapToLong(Last::id).sorted().toArray();
    }

    long size() {
        return byName.values().stream().mapToLong(Last::size).sum();
    }
}
