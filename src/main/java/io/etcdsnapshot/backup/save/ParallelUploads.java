package io.etcdsnapshot.backup.save;

import io.etcdsnapshot.backup.Shipment;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.store.Store;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** One shipment on its way to several stores, side by side. */
final class ParallelUploads implements AutoCloseable {
    /** Long enough for a cancelled upload to give up its parts. */
    private static final Duration ABORT_LIMIT = Duration.ofSeconds(7);

    private final Shipment shipment;
    private final Map<Store, Task<Copy>> tasks = new LinkedHashMap<>();

    ParallelUploads(List<Store> stores, Shipment shipment, Supplier<Marks> marks, Optional<KeyBundle> keys) {
        this.shipment = shipment;
        for (Store store : stores) {
            tasks.put(store, Task.start(() -> shipment.sendTo(store, marks.get(), keys)));
        }
    }

    /** Gives each store, and a way to wait for its copy. */
    void forEach(BiConsumer<Store, Supplier<Copy>> action) {
        tasks.forEach((store, task) -> action.accept(store, task::join));
    }

    /** Cancels those that have not ended. */
    @Override
    public void close() {
        try (shipment) {
            tasks.values().forEach(Task::close);
            tasks.values().forEach(task -> task.awaitCleanUp(ABORT_LIMIT));
        }
    }
}
