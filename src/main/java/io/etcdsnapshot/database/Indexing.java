package io.etcdsnapshot.database;

import io.etcdsnapshot.base.Task;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Finds out where some keys lie. It can begin while the database is still being verified, since its walk checks each page itself. */
public final class Indexing {
    /** One key space for each test, and one index. */
    public record Result(List<KeySpace> spaces, KeyIndex ordered) {}

    private final List<Predicate<Key>> tests;
    private final Predicate<Key> ordered;
    private final Map<Database, Task<Result>> begun = new HashMap<>();

    /** The keys that are to be ordered go into the index. */
    public Indexing(List<Predicate<Key>> tests, Predicate<Key> ordered) {
        this.tests = tests;
        this.ordered = ordered;
    }

    /** If the database proves bad, closing its file ends the work. */
    public void begin(Database database) {
        begun.put(database, Task.start(() -> walk(database)));
    }

    public Result of(Database database) {
        Task<Result> task = begun.remove(database);
        return task == null ? walk(database) : task.join();
    }

    private Result walk(Database database) {
        var index = new KeyIndex(database.source());
        return new Result(
                KeySpace.of(database, tests, (key, change) -> {
                    if (ordered.test(key)) {
                        index.add(key, change);
                    }
                }),
                index);
    }
}
