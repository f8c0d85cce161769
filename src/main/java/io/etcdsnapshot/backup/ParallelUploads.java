package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.GrowingFile;
import io.etcdsnapshot.store.RemoteStore;
import io.etcdsnapshot.store.Store;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** One growing file on its way to several stores, side by side. */
final class ParallelUploads implements AutoCloseable {
    /** Long enough for a cancelled upload to give up its parts. */
    private static final Duration ABORT_LIMIT = Duration.ofSeconds(7);

    private final Map<Store, Task<Copy>> tasks = new LinkedHashMap<>();

    ParallelUploads(List<RemoteStore> stores, SnapshotName name, GrowingFile file, Supplier<Marks> marks) {
        for (Store store : stores) {
            tasks.put(store, Task.start(() -> store.put(name, file, marks.get())));
        }
    }

    /** Gives each store, and a way to wait for its copy. */
    void forEach(BiConsumer<Store, Supplier<Copy>> action) {
        tasks.forEach((store, task) -> action.accept(store, task::join));
    }

    /** Cancels those that have not ended. */
    @Override
    public void close() {
        tasks.values().forEach(task -> task.cancelAndWait(ABORT_LIMIT));
    }
}
