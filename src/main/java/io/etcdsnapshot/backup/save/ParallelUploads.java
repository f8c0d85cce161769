package io.etcdsnapshot.backup.save;

import io.etcdsnapshot.backup.Shipment;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.store.Store;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One shipment on its way to several stores, side by side. */
final class ParallelUploads implements AutoCloseable {
    /** Long enough for a cancelled upload to give up its parts. */
    private static final Duration ABORT_LIMIT = Duration.ofSeconds(7);

    private static final Duration TURN = Duration.ofSeconds(3);

    private final Shipment shipment;
    private final Map<Store, Task<Copy>> tasks = new LinkedHashMap<>();

    ParallelUploads(
            List<Store> stores,
            Shipment shipment,
            Supplier<Marks> marks,
            Optional<KeyBundle> keys,
            Consumer<Store> lock) {
        this.shipment = shipment;
        for (Store store : stores) {
            tasks.put(store, Task.start(() -> {
                lock.accept(store);
                return shipment.sendTo(store, marks.get(), keys);
            }));
        }
    }

    /** Goes through the stores in their order, but comes back later to one that is slow, so that it holds up no other. */
    void asTheyEnd(Consumer<Store> whenFirstAwaited, BiConsumer<Store, Supplier<Copy>> whenEnded) {
        var waiting = new ArrayDeque<>(tasks.entrySet());
        for (int turn = 0; !waiting.isEmpty(); turn++) {
            Map.Entry<Store, Task<Copy>> next = waiting.remove();
            if (turn < tasks.size()) {
                whenFirstAwaited.accept(next.getKey());
            }
            if (next.getValue().endsWithin(TURN)) {
                whenEnded.accept(next.getKey(), next.getValue()::join);
            } else {
                waiting.add(next);
            }
        }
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
