package io.etcdsnapshot.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.kine.SqliteFiles;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.TestNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** From each state that a kill can leave, the database stays with its log. */
class SetSqliteAsideTest {
    private static final List<String> FILES = List.of("state.db", "state.db-shm", "state.db-wal");

    private final Path db = Programs.newDirectory();
    private final Path kept = Programs.newDirectory().resolve("sqlite");
    private final SetSqliteAside step = new SetSqliteAside(new SqliteFiles(db.resolve("state.db")), kept);

    static List<String> kills() {
        return List.of(
                "true",
                "mkdir $1.part; ln state.db-shm $1.part",
                "mkdir $1; ln * $1",
                "mkdir $1; ln * $1; rm state.db",
                "mkdir $1; mv * $1",
                "mkdir $1; mv * $1; ln $1/state.db-shm .",
                // A server has started on no database, or has gone on with the old one and a new log.
                "mkdir $1; mv * $1; echo stray >state.db; echo stray >state.db-wal",
                "mkdir $1; ln * $1; rm $1/state.db-wal; echo outdated >$1/state.db-wal");
    }

    private void leave(String state) {
        FILES.forEach(name -> Programs.write(db.resolve(name), name));
        Programs.run("sh", "-ec", "cd $0; " + state, db, kept).succeeded();
    }

    private static void assertWholeIn(Path directory) {
        assertThat(TestNode.namesIn(directory)).isEqualTo(FILES);
        FILES.forEach(name -> assertThat(directory.resolve(name)).hasContent(name));
    }

    @ParameterizedTest
    @MethodSource("kills")
    void itIsFinished(String state) throws IOException {
        leave(state);

        step.apply();

        assertWholeIn(kept);
        assertThat(TestNode.namesIn(db))
                .isEqualTo(state.contains("stray") ? List.of("state.db", "state.db-wal") : List.of());
    }

    @ParameterizedTest
    @MethodSource("kills")
    void itIsUndone(String state) throws IOException {
        leave(state);

        step.undo();
        step.undo();

        assertWholeIn(db);
        assertThat(TestNode.namesIn(kept.getParent()))
                .isEqualTo(state.contains("stray") ? List.of("sqlite-later") : List.of());
    }
}
