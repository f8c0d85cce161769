package io.etcdsnapshot.kine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.format.Damaged;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * One write, as kine's table has it.
 *
 * @param id the revision
 * @param created the revision that created the key
 * @param ttl in seconds, or 0
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are never compared.
record KineRow(long id, byte[] name, boolean deleted, long created, long ttl, byte[] value) {
    /** Its {@code prev_revision} is the revision up to which history is gone. */
    static final String MARKER = "compact_rev_key";

    /** The second is the API server's own, which it knows under the name of the first. */
    static final Set<String> MARKERS = Set.of(MARKER, "compact_rev_key_apiserver");

    static final String COLUMNS = "id, name, deleted, iif(created, id, create_revision), lease, value";

    private static final Pattern FILLED_GAP = Pattern.compile("gap-\\d+");

    static KineRow of(ResultSet row) throws SQLException, Damaged {
        long id = row.getLong(1);
        long created = row.getLong(4);
        return new KineRow(
                id,
                nameIn(row, id),
                row.getBoolean(3),
                created > 0 && created < id ? created : id,
                Math.max(0, row.getLong(5)),
                requireNonNullElse(row.getBytes(6), new byte[0]));
    }

    /** Of a result whose second column it is. */
    static byte[] nameIn(ResultSet row, long id) throws SQLException, Damaged {
        byte[] name = row.getBytes(2);
        if (name == null || name.length == 0 || id < 1 || id > Long.MAX_VALUE / 2) {
            throw new Damaged("its row " + id + " is garbled");
        }
        return name;
    }

    /** As the only row of its key that a snapshot has. */
    Revision asState() {
        return new Revision(id, List.of(Revision.Write.put(name, created, id, 1, value, ttl)));
    }

    /**
     * As a change. kine counts no versions, so 2 stands for any but the first. A revision must change something, so one that
     * is of no key deletes the marker, which no snapshot of kine's holds.
     */
    Revision asChange() {
        if (MARKERS.contains(Row.text(name))
                || (deleted && FILLED_GAP.matcher(Row.text(name)).matches())) {
            return new Revision(id, List.of(Revision.Write.deletion(MARKER.getBytes(ISO_8859_1))));
        }
        return new Revision(
                id,
                List.of(
                        deleted
                                ? Revision.Write.deletion(name)
                                : Revision.Write.put(name, created, id, created == id ? 1 : 2, value, ttl)));
    }
}
