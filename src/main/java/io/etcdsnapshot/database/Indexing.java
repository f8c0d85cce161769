package io.etcdsnapshot.database;

import io.etcdsnapshot.base.Task;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Gathers {@link KeySpace}s. It can begin while the database is still being verified, since its walk checks each page itself. */
public final class Indexing {
    private final List<Predicate<Key>> tests;
    private final Map<Database, Task<List<KeySpace>>> begun = new HashMap<>();

    public Indexing(List<Predicate<Key>> tests) {
        this.tests = tests;
    }

    /** If the database proves bad, closing its file ends the work. */
    public void begin(Database database) {
        begun.put(database, Task.start(() -> KeySpace.of(database, tests)));
    }

    /** One for each test. */
    public List<KeySpace> of(Database database) {
        Task<List<KeySpace>> task = begun.remove(database);
        return task == null ? KeySpace.of(database, tests) : task.join();
    }
}
