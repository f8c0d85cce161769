package io.etcdsnapshot.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.testbed.MemoryStore;
import io.etcdsnapshot.testbed.TestClock;
import io.etcdsnapshot.text.Json;
import java.time.Instant;

/** The operations' tests mean something only if their store behaves as the real ones do. */
class MemoryStoreTest extends StoreContract {
    private final MemoryStore store =
            new MemoryStore(new StoreId("memory"), new TestClock(Instant.parse("2026-01-01T00:00:00Z")));

    @Override
    Store store() {
        return store;
    }

    @Override
    void plant(String path, byte[] content) {
        store.plant(path, content);
    }

    @Override
    void plantMetadata(String name, String json) {
        store.plantMetadata(name, Json.strings(Json.parse(json.getBytes(UTF_8))));
    }
}
