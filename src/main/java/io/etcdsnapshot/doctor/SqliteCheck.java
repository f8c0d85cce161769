package io.etcdsnapshot.doctor;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.config.NodeDatastore;
import io.etcdsnapshot.database.SnapshotSource;
import io.etcdsnapshot.kine.SqliteFiles;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Optional;

/** Can a save read the server's SQLite file? It reads just as a save does, and keeps nothing. */
final class SqliteCheck {
    private static final String CHECK = "sqlite";

    /** History takes some room in any file. */
    private static final long BLOATED = 512 << 20;

    static EtcdChecks.Report run(SqliteFiles files, NodeDatastore datastore) {
        try (SnapshotSource.Stream state = datastore
                .sqlite()
                .orElseThrow(() -> Failure.of(files + " is gone"))
                .snapshot()) {
            return new EtcdChecks.Report(List.of(judge(files, state)), Optional.of(state.size()), List.of());
        } catch (Failure e) {
            return new EtcdChecks.Report(List.of(Finding.fail(CHECK, e.sentence())), Optional.empty(), List.of());
        }
    }

    private static Finding judge(SqliteFiles files, SnapshotSource.Stream state) {
        String holds = files + " takes " + Text.bytes(files.size()) + ", and its live keys " + Text.bytes(state.size());
        if (!state.suspicions().isEmpty()) {
            return Finding.fail(
                    CHECK,
                    "a snapshot would be suspect, because " + Suspicion.clause(state.suspicions())
                            + "; `etcd-snapshot save` takes one all the same, and says what to do");
        } else if (files.size() > Math.max(BLOATED, 10 * state.size())) {
            return Finding.warn(
                    CHECK,
                    holds
                            + "; to shrink it, stop the server, and run `etcd-snapshot save` and `etcd-snapshot restore latest`");
        }
        return Finding.ok(CHECK, holds);
    }

    private SqliteCheck() {}
}
