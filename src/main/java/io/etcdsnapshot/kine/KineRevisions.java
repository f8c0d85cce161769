package io.etcdsnapshot.kine;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.format.Damaged;

/**
 * How far a SQLite file has come.
 *
 * @param restoredAt the revision at which a restore has had it begin, or a low one
 * @param lastOfAClient kine itself writes one key as it starts
 */
public record KineRevisions(long newest, long restoredAt, long lastOfAClient) {
    /** Fails if the file cannot be read. */
    public static KineRevisions of(SqliteFiles files) {
        try {
            return KineTable.use(
                    files,
                    table -> table.read(
                            read -> new KineRevisions(
                                    read.head().revision(),
                                    read.head().markerRow(),
                                    table.number(
                                            "SELECT id FROM kine NOT INDEXED WHERE name <> '/registry/health' ORDER BY id DESC LIMIT 1"))));
        } catch (Damaged e) {
            throw Failure.of(files + " cannot be read, because " + Causes.message(e), e);
        }
    }
}
