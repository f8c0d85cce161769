package io.etcdsnapshot.kine;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.testbed.Kine;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.Samples;
import io.etcdsnapshot.testbed.SqliteNode;
import io.etcdsnapshot.testbed.TestNode;
import io.etcdsnapshot.testbed.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A state.db that someone has kept as a backup, and all that can be wrong with one. */
class SqliteFileIT {
    private static final int PAGE = 4096;

    private final SqliteNode node = new SqliteNode();
    private final Path copy = Programs.newDirectory().resolve("a b?#%20/state.db");

    @Test
    void everyCommandThatReadsTakesIt() {
        Kine.sampleAt(copy);
        String before = TestNode.fingerprint(copy.getParent());

        assertThat(node.run("verify", copy).succeeded().out()).startsWith("ok ");
        assertThat(node.run("inspect", copy, "-o=json")
                        .succeeded()
                        .json()
                        .path("datastore")
                        .asText())
                .isEqualTo("sqlite");
        assertThat(node.run("get", copy, "configmaps", "-n=shop")
                        .succeeded()
                        .said("no state.db-wal beside")
                        .out())
                .contains("prices", "counter")
                .doesNotContain("old-offer");
        node.withSample().run("diff", copy, "live").succeeded().said("no differences");
        node.run("download", copy, "--to=.").succeeded();

        assertThat(Kine.stateIn(node.machine.root.resolve("state.snapshot"))).isEqualTo(Kine.stateOf(copy));
        assertThat(TestNode.fingerprint(copy.getParent())).isEqualTo(before);
    }

    @Test
    void aYoungOneHasItsRowsOnlyInItsLog() {
        new Kine(copy).put("/a", "1").close();
        Programs.run("rm", copy + "-shm").succeeded();
        assertThat(node.run("get", copy, "/a").succeeded().out()).contains("1");

        Programs.run("rm", copy + "-wal").succeeded();
        node.run("get", copy, "/a").failed(1, "holds no rows", "state.db-wal");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 20, 32, 32 + 24 + PAGE - 1})
    void aLogThatHoldsNoWholeWriteIsLeftWhereItIs(int length) {
        new Kine(Kine.sampleAt(copy)).put("/a", "1").close();
        Programs.run("truncate", "--size", length, copy + "-wal").succeeded();
        node.run("verify", copy).succeeded();
        Programs.run("rm", copy + "-shm").succeeded();

        assertThat(node.run("verify", copy, "-o=json")
                        .succeeded()
                        .json()
                        .at("/copies/0/keys")
                        .asInt())
                .isEqualTo(190);
        assertThat(Path.of(copy + "-wal")).hasSize(length);
    }

    @ParameterizedTest
    @ValueSource(ints = {32, 100, PAGE, 10 * PAGE + 32, 69 * PAGE, 70 * PAGE - 512})
    void oneThatIsCutShortIsBad(int length) {
        for (Path file : List.of(copy, node.file)) {
            Programs.run("truncate", "--size", length, Kine.sampleAt(file)).succeeded();
        }

        assertThat(node.run("verify", copy).exited(1).out()).startsWith("BAD ");
        node.run("get", copy, "all").failed(1, "cannot be read, because");
        node.run("save").failed(1, node.file + " cannot be read, because", "restore latest");
        assertThat(TestNode.namesIn(node.snapshots)).isEmpty();
    }

    @Test
    void damageThatSqliteCanFindNeverGivesAGoodSnapshot() throws IOException {
        byte[] sample = Files.readAllBytes(Kine.SAMPLE);
        var random = new Random(29);
        var exits = new HashSet<Integer>();
        for (int page = 0; page < sample.length / PAGE; page++) {
            byte[] damaged = sample.clone();
            switch (page % 3) {
                case 0 -> Arrays.fill(damaged, page * PAGE, (page + 1) * PAGE, (byte) 0);
                case 1 -> damaged[page * PAGE + 4]--; // It has one row fewer.
                default -> System.arraycopy(sample, random.nextInt(page) * PAGE, damaged, page * PAGE, PAGE);
            }
            boolean found = !Programs.run("sqlite3", Programs.write(copy, damaged), "PRAGMA integrity_check")
                    .out()
                    .equals("ok\n");
            var each = new SqliteNode();
            Programs.write(each.file, damaged);

            Result saved = each.run("save");

            assertThat(saved.exit())
                    .as("page %d: %s", page, saved.err())
                    .isIn(found ? List.of(1, 3) : List.of(0, 1, 3));
            assertThat(saved.err().lines()).allMatch(line -> line.startsWith("time=") && !line.contains("Exception"));
            exits.add(saved.exit());
        }
        assertThat(exits).contains(1, 3);
    }

    /** A large file gets no check of SQLite's while its server runs, so this one has to do. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "DELETE FROM kine",
                "UPDATE kine SET deleted = 1",
                "UPDATE kine SET name = '/registry/secrets/shop/tilt'"
            })
    void aKeyThatOnlyTheIndexHasIsMissed(String damage) {
        Programs.run("sqlite3", node.withSample().file, ".dbconfig defensive off", """
                PRAGMA writable_schema = ON;
                CREATE TABLE hidden AS SELECT * FROM sqlite_schema WHERE type = 'index';
                DELETE FROM sqlite_schema WHERE type = 'index';
                PRAGMA writable_schema = RESET;
                %s WHERE name = '/registry/secrets/shop/till';
                PRAGMA writable_schema = ON;
                INSERT INTO sqlite_schema SELECT * FROM hidden;
                """.formatted(damage))
                .succeeded();

        node.run("save").failed(3, "suspect", "its table and its index disagree");
        assertThat(node.run("verify", node.file).exited(1).out()).startsWith("SUSPECT ");
        assertThat(node.machine.finding("sqlite")).startsWith("fail: ").contains("disagree");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CREATE TABLE notes (text)                    | lacks kine's table
            CREATE TABLE kine (id, name, value)          | lacks kine's table
            CREATE TABLE key_value (id, name, value, ttl) | from before kine
            """)
    void anotherDatabaseIsNamedAsThat(String schema, String words) {
        Programs.run("sqlite3", Programs.write(node.file, ""), schema).succeeded();

        node.run("save").failed(1, words);
        node.run("inspect", node.file).failed(1, words);
    }

    @Test
    void oneThatIsLockedIsBusy() {
        try (var other = new Kine(node.withSample().file)) {
            other.sql("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE; DELETE FROM kine;");

            node.run("save").failed(1, "is locked by another program");
        }
    }

    @Test
    void aLogIsNotCalledDamagedEither() {
        new Kine(copy).close();

        Result verified =
                node.run("verify", copy, copy + "-wal", copy + "-shm").exited(1).neverSaid("BAD", "delete");

        assertThat(verified.out()).contains("part of a SQLite database");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                ": >$0",
                "truncate --size 1 $0",
                "sqlite3 $0 'SELECT 1 FROM kine'; echo stray >$0-journal",
                "rm $0"
            })
    void filesThatSqliteWouldTidyUpStayAsTheyAre(String accident) {
        new Kine(node.file).put("/a", "1").close();
        Programs.run("sh", "-ec", accident, node.file).succeeded();
        String before = node.files();

        node.run("save").failed(1, node.file.toString());
        node.run("doctor").exited(1);

        assertThat(node.files()).isEqualTo(before);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rm $0-wal",
                "rm $0-wal $0-shm",
                "rm $0-wal $0-shm; sqlite3 $0 'SELECT count(*) FROM kine'",
                "cp $0 $0.new; mv $0.new $0",
                "cp $0 $0.new; rm $0-wal $0-shm; mv $0.new $0"
            })
    void filesThatAreTakenFromARunningServerAreNotTakenForItsState(String accident) {
        try (var kine = new Kine(node.withSample().file)) {
            Machine.Running journal = node.machine.start("journal").awaitWords("Following SQLite");
            Programs.run("sh", "-ec", accident, node.file).succeeded();
            kine.put("/unseen", "1");

            node.run("save").failed(3, "suspect", "its SQLite file is damaged");
            journal.awaitWords("is damaged").task().close();
            journal.finish();
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.5, 0.9})
    void aLogWithAFaultInItIsSuspect(double where) throws IOException {
        try (var kine = new Kine(node.withSample().file)) {
            IntStream.range(0, 5).forEach(i -> kine.put("/a" + i, "1"));
        }
        Path log = Path.of(node.file + "-wal");
        Files.write(log, Samples.flipped(Files.readAllBytes(log), (int) (where * Files.size(log))));

        node.run("save").failed(3, "suspect", "state.db-wal is corrupt");
        assertThat(node.run("verify", node.file).exited(1).out()).startsWith("SUSPECT ");
    }

    @Test
    void aLastWriteThatAKillHasTornIsNoDamage() throws IOException {
        new Kine(node.withSample().file).put("/kept", "1").put("/torn", "1").close();
        Path log = Path.of(node.file + "-wal");
        Files.write(log, Samples.flipped(Files.readAllBytes(log), (int) Files.size(log) - 1));

        assertThat(Kine.stateIn(node.save())).containsKey("/kept").doesNotContainKey("/torn");
    }

    @Test
    void aLogThatAStartingServerEmptiesAsItIsOpenedStays() {
        new Kine(node.withSample().file).put("/a", "1").close();
        Path log = Path.of(node.file + "-wal");
        Programs.run("rm", node.file + "-shm").succeeded();
        Path trace = Programs.newDirectory().resolve("trace");

        // It is held up as SQLite opens the log, which we have looked at before.
        try (Programs.Running verify = Tool.BARE
                .under(
                        "strace",
                        "-f",
                        "-o",
                        trace,
                        "-P",
                        log,
                        "-e",
                        "trace=openat",
                        "-e",
                        "inject=openat:delay_enter=1000000")
                .start("verify", node.file)) {
            Programs.await(
                    "SQLite to open the log",
                    () -> Files.exists(trace) && Programs.read(trace).contains("O_CREAT"));
            Programs.run("truncate", "--size=0", log).succeeded();
            verify.finish().succeeded();
        }

        assertThat(log).exists();
    }

    @Test
    void aPackedOneIsNotCalledDamaged() {
        Programs.run("gzip", Kine.sampleAt(copy)).succeeded();

        assertThat(node.run("verify", copy + ".gz").exited(1).out())
                .startsWith("ERR ")
                .contains("holds a SQLite file", "unpack it");
    }
}
