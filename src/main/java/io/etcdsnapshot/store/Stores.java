package io.etcdsnapshot.store;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Summary;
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

    /** A copy that has lost its summary, or whose summary is archived, is no better than its twin on disk. */
    public Verdict verdict(Copy copy) {
        return verdict(copy, List.of());
    }

    /** As above, and it is no better than its twins among these other copies either. Their stores may be asked. */
    public Verdict verdict(Copy copy, List<Copy> others) {
        Store store = holding(copy);
        Verdict own = store.verdict(copy);
        if (!own.isGood() || store.summary(copy).isPresent()) {
            return own;
        }
        Stream<Summary> elsewhere = others.stream()
                .filter(other -> other.name().equals(copy.name()))
                .flatMap(twin -> holding(twin).summary(twin).stream());
        return Stream.concat(local.summary(copy).stream(), elsewhere)
                .filter(summary -> summary.describes(copy))
                .map(summary -> Verdict.of(copy, true, Optional.of(summary)))
                .filter(not(Verdict::isGood))
                .findFirst()
                .orElse(own);
    }

    public Store holding(Copy copy) {
        return find(copy.store()).orElseThrow();
    }
}
