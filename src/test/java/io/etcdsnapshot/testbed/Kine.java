package io.etcdsnapshot.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.DatabaseHead;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.KeySpace;
import java.io.BufferedReader;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** Plays kine on a file, in a process of its own. It is sqlite3, with the rules in {@code stand-in/kine.sql}. */
public final class Kine implements AutoCloseable {
    public static final Path SAMPLE =
            Path.of("src/test/resources/samples/kine.db").toAbsolutePath();
    private static final Path RULES =
            Path.of("src/test/resources/stand-in/kine.sql").toAbsolutePath();
    private static final String DONE = "done-with-that";

    /** As kine finds them: by a name that is text. */
    private static final String STATE = """
            SELECT name, hex(value) || ' ' || lease FROM %1$s WHERE NOT deleted AND id IN (
              SELECT max(id) FROM %1$s WHERE typeof(name) = 'text' AND name NOT LIKE 'compact_rev_key%%' AND id <= %2$d GROUP BY name);""";

    private final Process process;
    private final BufferedReader answers;

    /** Starts on it as kine does. */
    public Kine(Path file) {
        process = Programs.unchecked(() -> {
            Files.createDirectories(file.getParent());
            return new ProcessBuilder("sqlite3", "-bail", "-init", RULES.toString(), file.toString())
                    .redirectErrorStream(true)
                    .start();
        });
        answers = process.inputReader(UTF_8);
        sql("""
            CREATE TEMP TABLE uncompacted AS SELECT id, name, deleted, lease, value FROM kine;
            CREATE TEMP TRIGGER keep AFTER INSERT ON kine BEGIN
              INSERT INTO uncompacted VALUES (new.id, new.name, new.deleted, new.lease, new.value);
            END;""");
    }

    public static Path sampleAt(Path file) {
        return Programs.write(file, Programs.unchecked(() -> Files.readAllBytes(SAMPLE)));
    }

    /** Returns the rows, with a bar between the columns. */
    public synchronized List<String> sql(String statements) {
        return Programs.unchecked(() -> {
            process.outputWriter(UTF_8)
                    .append(statements + "\nSELECT '" + DONE + "';\n")
                    .flush();
            var rows = new ArrayList<String>();
            for (String line = answers.readLine(); !DONE.equals(line); line = answers.readLine()) {
                assertThat(line).as("sqlite3 has ended, after %s", rows).isNotNull();
                rows.add(line);
            }
            return rows;
        });
    }

    public Kine put(String key, String value) {
        return put(key, value.getBytes(UTF_8), 0);
    }

    public Kine put(String key, byte[] value, long ttl) {
        sql("INSERT INTO put VALUES ('%s', x'%s', %d);"
                .formatted(key, HexFormat.of().formatHex(value), ttl));
        return this;
    }

    public Kine delete(String key) {
        sql("INSERT INTO put VALUES ('%s', NULL, 0);".formatted(key));
        return this;
    }

    /** As the API server has it done: its own marker first, and in the end a checkpoint, which no reader may keep from finishing. */
    public Kine compact(long revision) {
        put("compact_rev_key_apiserver", Long.toString(revision));
        assertThat(sql("INSERT INTO compact VALUES (%d); PRAGMA wal_checkpoint(FULL);".formatted(revision))
                        .getFirst())
                .startsWith("0|");
        return this;
    }

    public Kine fillAGap() {
        sql("INSERT INTO kine SELECT max(id) + 1, 'gap-' || (max(id) + 1), 0, 1, 0, 0, 0, NULL, NULL FROM kine;");
        return this;
    }

    public long revision() {
        return Long.parseLong(sql("SELECT max(id) FROM kine;").getFirst());
    }

    /** Of any revision since it was started, by a copy of the table that no compaction touches. */
    public SortedMap<String, String> stateAt(long revision) {
        return state(sql(STATE.formatted("uncompacted", revision)));
    }

    /** Each live key, with its value in hex and its TTL. */
    public static SortedMap<String, String> stateOf(Path file) {
        return state(query(file, STATE.formatted("kine", Long.MAX_VALUE)));
    }

    /** It asks a copy, so that nothing changes beside the file. */
    public static List<String> query(Path file, String sql) {
        Path copy = Programs.newDirectory();
        Programs.run("sh", "-c", "cp \"$0\"* \"$1\"", file, copy).succeeded();
        return Programs.run("sqlite3", copy.resolve(file.getFileName()), sql)
                .succeeded()
                .out()
                .lines()
                .toList();
    }

    private static SortedMap<String, String> state(List<String> rows) {
        var state = new TreeMap<String, String>();
        rows.forEach(row -> state.put(row.substring(0, row.lastIndexOf('|')), row.substring(row.lastIndexOf('|') + 1)));
        return state;
    }

    /** As {@link #stateOf}, of a plain etcd snapshot. */
    public static SortedMap<String, String> stateIn(Path snapshot) {
        return Programs.unchecked(() -> {
            try (var file = FileChannel.open(snapshot)) {
                Database database = Database.inSnapshot(file::read, file.size());
                ToLongFunction<Entry> ttls = database.ttls();
                var state = new TreeMap<String, String>();
                KeySpace.of(database, _ -> true)
                        .forEach(entry -> state.put(
                                entry.key().toString(),
                                HexFormat.of().withUpperCase().formatHex(entry.value(Integer.MAX_VALUE)) + " "
                                        + ttls.applyAsLong(entry)));
                return state;
            }
        });
    }

    public static long revisionOf(Path snapshot) {
        return Programs.unchecked(() -> {
            try (var file = FileChannel.open(snapshot)) {
                return DatabaseHead.of(file::read, file.size()).revision();
            }
        });
    }

    /** Like kine, it leaves its log behind. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
