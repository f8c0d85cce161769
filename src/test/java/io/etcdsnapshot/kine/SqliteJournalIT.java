package io.etcdsnapshot.kine;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.testbed.EtcdServer;
import io.etcdsnapshot.testbed.Kine;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.SqliteNode;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqliteJournalIT {
    private final SqliteNode node = new SqliteNode().withSample();

    private Machine.Running follow() {
        return node.machine.start("journal").awaitWords("Following SQLite in " + node.file);
    }

    private static Result stop(Machine.Running journal) {
        journal.task().close();
        return journal.finish();
    }

    private List<JsonNode> spans() {
        return node.run("status", "-o=json")
                .json()
                .at("/journal/0/spans")
                .valueStream()
                .toList();
    }

    private void awaitRevision(long revision) {
        Programs.await(
                "revision " + revision,
                () -> spans().stream().anyMatch(span -> span.path("toRevision").asLong() == revision));
    }

    private List<String> gaps() {
        return spans().stream()
                .filter(span -> span.has("reason"))
                .map(span -> span.path("reason").asText())
                .toList();
    }

    private Path momentAt(long revision) {
        Path moment = Programs.newDirectory().resolve("moment");
        node.run("download", "latest", "--at-revision", revision, "--to", moment)
                .succeeded();
        return moment;
    }

    @Test
    @Tag(EtcdServer.EVERY_VERSION)
    void everyRevisionCanBeHadAcrossMarkersGapsAndRestarts() {
        Machine.Running journal = follow();
        new Kine(node.file).put("/a", "1").close();
        try (var kine = new Kine(node.file)) {
            kine.put("/a", "2").fillAGap().put("/leased", new byte[] {1}, 900).delete("/a");
            awaitRevision(kine.revision());
            kine.compact(kine.revision() - 1);
            awaitRevision(kine.revision());
            stop(journal);
            kine.put("/a", "").delete("/registry/configmaps/shop/prices").fillAGap();
            journal = follow();
            awaitRevision(kine.revision());
            stop(journal);

            assertThat(gaps()).isEmpty();
            for (long revision = 230; revision <= kine.revision(); revision++) {
                assertThat(Kine.stateIn(momentAt(revision))).isEqualTo(kine.stateAt(revision));
            }
            assertThat(node.run("history", "configmap", "prices", "-n=shop")
                            .succeeded()
                            .out())
                    .contains("deleted");
            assertThat(new SqliteNode()
                            .run(
                                    "drill",
                                    momentAt(kine.revision()),
                                    "--distro=etcd",
                                    "--etcd-binary",
                                    Programs.run("sh", "-c", "command -v etcd")
                                            .out()
                                            .strip())
                            .succeeded()
                            .out())
                    .contains("etcd serves the file's 191 keys at revision " + kine.revision());
        }
    }

    @Test
    void aCompactionPastWhatItHasIsAGap() {
        try (var kine = new Kine(node.file)) {
            stop(follow());
            kine.put("/a", "1").delete("/a").compact(kine.revision());

            Machine.Running journal = node.machine.start("journal").awaitWords("Took a base");
            awaitRevision(kine.revision());
            stop(journal).said("has a gap");

            assertThat(gaps()).singleElement().asString().contains("compacted");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 5})
    void anotherFileInItsPlaceIsAGap(int writes) {
        Path other = Kine.sampleAt(Programs.newDirectory().resolve("state.db"));
        try (var kine = new Kine(other)) {
            IntStream.range(0, writes).forEach(i -> kine.put("/other", "" + i));
        }
        Programs.run("sqlite3", other, "PRAGMA journal_mode = DELETE").succeeded();
        Machine.Running journal = follow();
        new Kine(node.file).put("/first", "1").close();
        awaitRevision(231);

        Programs.run("sh", "-c", "rm \"$0\"*; mv \"$1\" \"$0\"", node.file, other)
                .succeeded();

        journal.awaitWords("has a gap, because the cluster was restored or replaced");
        stop(journal);
    }
}
