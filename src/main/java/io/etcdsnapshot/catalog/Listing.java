package io.etcdsnapshot.catalog;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Task;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Series;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.RemoteStore;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Lists the stores. It takes no lock. */
public final class Listing {
    private final Stores stores;
    private final Node node;
    private final Reporter reporter;

    public Listing(Stores stores, Node node, Reporter reporter) {
        this.reporter = reporter;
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
        mentionHidden(catalog, filter, store -> catalog.in(store).isEmpty(), _ -> true);
        if (filter.series().isEmpty()) {
            mentionNeighbours(catalog);
        }
        return catalog;
    }

    /** An empty store is most often one whose folder was left out, or is mistyped. */
    private void mentionNeighbours(Catalog catalog) {
        for (Store store : catalog.stores()) {
            if (catalog.in(store).isEmpty() && !catalog.failures().containsKey(store.id())) {
                List<String> places = store.neighbours();
                if (!places.isEmpty()) {
                    String key = store instanceof LocalStore ? "dir" : "s3-folder";
                    reporter.info("The store " + store.id() + " has no snapshots in " + store.prefix()
                            + ", but there are some in " + Text.some(places) + ". "
                            + (store.id().isBuiltIn() ? "--" : "Its key ") + key + " says where to look.");
                }
            }
        }
    }

    /** Tells of the wanted copies that some of the stores hide. Whoever finds nothing may not think of them. */
    public void mentionHidden(Catalog catalog, Catalog.Filter filter, Predicate<Store> asked, Predicate<Copy> wanted) {
        for (Store store : catalog.stores()) {
            if (store instanceof RemoteStore remote
                    && asked.test(store)
                    && !catalog.failures().containsKey(store.id())) {
                reporter.attempt("the hidden copies in " + store.id(), remote::hidden)
                        .map(hidden ->
                                narrowed(hidden, filter).stream().filter(wanted).toList())
                        .filter(not(List::isEmpty))
                        .ifPresent(
                                hidden -> reporter.warn(
                                        store.prefix() + " still holds " + Text.count(hidden.size(), "snapshot")
                                                + " that a delete or an overwrite has hidden. Add --deleted to see and use what is hidden."));
            }
        }
    }

    /** The copies with what their summaries say, which for a bucket takes a request for each object. */
    public List<Standing> standings(Catalog catalog, Consumer<Failure> trouble) {
        return catalog.standings(stores, trouble);
    }

    /** As {@link #run}, with no second look at a store that is empty, and no failure of its own. */
    public Catalog ofEach(Catalog.Filter filter) {
        List<Store> chosen = stores.only(filter.stores()).all();
        var copies = new ArrayList<Copy>();
        var failures = new TreeMap<StoreId, Failure>();
        List<Attempt<List<Copy>>> listed = Task.map(chosen, chosen.size(), store -> Attempt.of(() -> list(store)));
        for (int i = 0; i < chosen.size(); i++) {
            StoreId id = chosen.get(i).id();
            listed.get(i).value().ifPresent(copies::addAll);
            listed.get(i).failure().ifPresent(failure -> failures.put(id, id.blame(failure)));
        }
        copies.sort(Copy.OLDEST_FIRST);
        return new Catalog(chosen, narrowed(copies, filter), failures);
    }

    private List<Copy> list(Store store) {
        // With another store, a machine that has lost its data is no mistake: it is why there are backups.
        if (stores.remote().isEmpty()) {
            node.requirePlaceForSnapshots();
        }
        return store.list();
    }

    private List<Copy> narrowed(List<Copy> copies, Catalog.Filter filter) {
        return filter.series()
                .map(name -> new Series(name, Set.of(node.name())).among(copies))
                .orElse(copies);
    }
}
