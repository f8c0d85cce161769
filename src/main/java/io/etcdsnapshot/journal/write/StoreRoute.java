package io.etcdsnapshot.journal.write;

import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.store.StoreFormat;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The way to a store.
 *
 * @param stores with that one alone chosen
 * @param keys the node's, for a store that includes them
 */
public record StoreRoute(JournalFolder folder, Stores stores, Supplier<Optional<KeyBundle>> keys) {
    StoreFormat terms() {
        return stores.formatOf(stores.find(folder.id()).orElseThrow());
    }
}
