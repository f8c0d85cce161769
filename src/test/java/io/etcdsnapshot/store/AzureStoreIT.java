package io.etcdsnapshot.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.testbed.Azurite;
import io.etcdsnapshot.testbed.BackEnds;
import java.time.Clock;

class AzureStoreIT extends StoreContract {
    private final Azurite container = new Azurite();
    private final Store store =
            BackEnds.store(new StoreId("azure"), container.backEnd(), Layout.BUCKET, Clock.systemUTC());

    @Override
    Store store() {
        return store;
    }

    @Override
    void plant(String path, byte[] content) {
        container.put(path, content);
    }

    @Override
    void plantMetadata(String name, String json) {
        plant(".metadata/" + name, json.getBytes(UTF_8));
    }
}
