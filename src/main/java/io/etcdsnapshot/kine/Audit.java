package io.etcdsnapshot.kine;

import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.format.Damaged;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Looks for damage that a walk over the table cannot see. SQLite keeps no checksums, so a changed byte in a value escapes it. */
final class Audit {
    /** It leaps from name to name, however many rows each has. */
    private static final String LAST_ROWS = """
            WITH RECURSIVE names(name) AS (
              SELECT min(name) FROM kine WHERE name > CAST(? AS TEXT)
              UNION ALL
              SELECT (SELECT min(name) FROM kine WHERE name > names.name) FROM names WHERE name IS NOT NULL)
            SELECT (SELECT max(id) FROM kine WHERE name = names.name AND id <= ?), name FROM names WHERE name IS NOT NULL""";

    /** The index that tells a second time whether a row is a deletion. */
    private static final String DELETIONS = "kine_id_deleted_index";

    /** Tells one set of live rows from another, in whatever order they are seen. */
    record Tally(long keys, long sum) {
        static final Tally NONE = new Tally(0, 0);

        Tally and(long id, byte[] name) {
            return new Tally(keys + 1, sum + id * (Arrays.hashCode(name) * 2L + 1));
        }
    }

    private final KineTable table;
    private final long revision;
    private final List<String> indexes;
    private final String findDeleted;
    private byte[] lastName = {};
    private Tally tally = Tally.NONE;

    private Audit(KineTable table, long revision) throws Damaged {
        this.table = table;
        this.revision = revision;
        this.indexes = table.read(read -> read.sql().texts("SELECT name FROM pragma_index_list('kine')"));
        this.findDeleted = "SELECT deleted FROM kine " + (indexes.contains(DELETIONS) ? "INDEXED BY " + DELETIONS : "")
                + " WHERE id = ?";
    }

    /**
     * Throws what is wrong.
     *
     * @param found the live rows at that revision, as the table has them
     * @param patient as for {@link KineTable#readWhole}
     */
    static void run(KineTable table, long revision, Tally found, boolean patient) throws Damaged {
        var audit = new Audit(table, revision);
        if (table.isIndexed()) {
            audit.compareWithIndex(found);
        }
        if (!audit.checkAll(patient)) {
            audit.checkEachIndex();
        }
    }

    /** The index is what kine serves by, and a second witness to rows that the table has lost. */
    private void compareWithIndex(Tally found) throws Damaged {
        boolean done = false;
        while (!done && tally.keys() <= found.keys()) {
            done = table.read(this::readOn);
        }
        if (!tally.equals(found)) {
            throw new Damaged("its table and its index disagree on which keys there are");
        }
    }

    private boolean readOn(KineTable.Read read) throws SQLException, Damaged {
        Export.requireHistoryAt(revision, read);
        try (ResultSet names = read.sql().query(LAST_ROWS, lastName, revision)) {
            while (names.next()) {
                long id = names.getLong(1);
                byte[] name = KineRow.nameIn(names, Math.max(1, id));
                if (Arrays.compareUnsigned(name, lastName) <= 0) {
                    throw new Damaged("its index is out of order");
                }
                lastName = name;
                if (id > 0
                        && !KineRow.MARKERS.contains(Row.text(name))
                        && read.sql().number(findDeleted, id) == 0) {
                    tally = tally.and(id, name);
                }
                if (read.isOverdue()) {
                    return false;
                }
            }
        }
        return true;
    }

    /** SQLite's own check takes one long read. Returns false if a server could not spare that. */
    private boolean checkAll(boolean patient) throws Damaged {
        Optional<List<String>> verdict = table.readWhole(patient, "PRAGMA integrity_check(1)");
        if (verdict.isPresent() && !verdict.get().equals(List.of("ok"))) {
            throw new Damaged("SQLite's check of it has failed ("
                    + String.join(" ", verdict.get()).lines().toList().getLast() + ")");
        }
        return verdict.isPresent();
    }

    private void checkEachIndex() throws Damaged {
        for (String index : indexes) {
            Optional<List<String>> pages = table.readWhole(
                    false, "SELECT pageno FROM dbstat WHERE name = ? AND pagetype = 'corrupted' LIMIT 1", index);
            if (!pages.orElse(List.of()).isEmpty()) {
                throw new Damaged("its page " + pages.orElseThrow().getFirst() + " is corrupt");
            }
        }
    }
}
