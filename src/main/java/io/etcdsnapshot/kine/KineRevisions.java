package io.etcdsnapshot.kine;

/**
 * How far a SQLite file has come.
 *
 * @param restoredAt the revision at which a restore has had it begin, or a low one
 * @param lastOfAClient kine itself writes one key as it starts
 */
public record KineRevisions(long newest, long restoredAt, long lastOfAClient) {
    /** Fails if the file cannot be read. */
    public static KineRevisions of(SqliteFiles files) {
        return KineTable.ask(
                files,
                read -> new KineRevisions(
                        read.head().revision(),
                        read.head().markerRow(),
                        read.sql()
                                .number(
                                        "SELECT id FROM kine NOT INDEXED WHERE name <> '/registry/health' ORDER BY id DESC LIMIT 1")));
    }
}
