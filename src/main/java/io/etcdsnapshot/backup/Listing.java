package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Series;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.Stores;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Lists the stores. It takes no lock. */
public final class Listing {
    private final Stores stores;
    private final Node node;

    public Listing(Stores stores, Node node) {
        this.stores = stores;
        this.node = node;
    }

    /**
     * Lists each store that the filter allows.
     *
     * @throws Failure if the directory is all there is to list, and cannot be listed
     */
    public Catalog run(Catalog.Filter filter) {
        Catalog catalog = ofEach(filter);
        if (catalog.stores().equals(List.of(stores.local())) && !catalog.isPartlyRead()) {
            throw catalog.unlisted().getFirst();
        }
        return catalog;
    }

    /** The copies with what their summaries say, which for a bucket takes a request for each object. */
    public List<Standing> standings(Catalog catalog, Consumer<Failure> trouble) {
        return catalog.standings(stores, trouble);
    }

    Catalog ofEach(Catalog.Filter filter) {
        List<Store> chosen = filter.store().map(id -> List.of(require(id))).orElseGet(stores::all);
        var copies = new ArrayList<Copy>();
        var failures = new TreeMap<StoreId, Failure>();
        for (Store store : chosen) {
            try {
                // With another store, a machine that has lost its data is no mistake: it is why there are backups.
                if (stores.remote().isEmpty()) {
                    node.requirePlaceForSnapshots();
                }
                copies.addAll(store.list());
            } catch (Failure e) {
                failures.put(store.id(), e);
            }
        }
        copies.sort(Copy.OLDEST_FIRST);
        return new Catalog(
                chosen,
                filter.series()
                        .map(name -> new Series(name, Set.of(node.name())).among(copies))
                        .orElse(copies),
                failures);
    }

    private Store require(StoreId id) {
        return stores.find(id)
                .orElseThrow(
                        () -> Failure.usage("--store " + id + " needs S3, which is off", "add --s3 and its options"));
    }
}
