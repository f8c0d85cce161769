package io.etcdsnapshot.store;

import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.local.LocalStore;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The stores that are on. A snapshot is always written to the node's own disk first. */
public record Stores(LocalStore local, List<RemoteStore> remote) {
    public List<Store> all() {
        return Stream.<Store>concat(Stream.of(local), remote.stream()).toList();
    }

    public Optional<Store> find(StoreId id) {
        return all().stream().filter(store -> store.id().equals(id)).findFirst();
    }

    /** A copy that has lost its summary, or whose summary is archived, goes by that of its twin on disk. */
    public Verdict verdict(Copy copy) {
        Store store = holding(copy);
        Verdict own = store.verdict(copy);
        return own.isGood() && store.summary(copy).isEmpty()
                ? Verdict.of(copy, true, local.summary(copy).filter(twin -> twin.describes(copy)))
                : own;
    }

    public Store holding(Copy copy) {
        return find(copy.store()).orElseThrow();
    }
}
