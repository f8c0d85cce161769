package io.etcdsnapshot.catalog;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.StoreFormat;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.text.Spelling;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The stores that a command works on. A snapshot always passes through the node's own disk.
 *
 * @param configured all the others, chosen or not
 * @param terms of those that have any but the usual
 * @param chosen the ones that the operator named, or none for all
 */
public record Stores(LocalStore local, List<Store> configured, Map<StoreId, StoreFormat> terms, Set<StoreId> chosen) {
    public Stores(LocalStore local, List<Store> remote) {
        this(local, remote, Map.of(), Set.of());
    }

    /** The chosen ones. */
    public List<Store> all() {
        return chosenOrNot().stream().filter(this::isChosen).toList();
    }

    /** The chosen ones, but for the disk. */
    public List<Store> remote() {
        return configured.stream().filter(this::isChosen).toList();
    }

    /** The chosen ones, and the disk in any case. */
    public List<Store> andLocal() {
        return Stream.<Store>concat(Stream.of(local), remote().stream()).toList();
    }

    /** For a look at what there is. */
    public List<Store> chosenOrNot() {
        return Stream.<Store>concat(Stream.of(local), configured.stream()).toList();
    }

    public boolean isChosen(Store store) {
        return chosen.isEmpty() || chosen.contains(store.id());
    }

    public Optional<Store> find(StoreId id) {
        return chosenOrNot().stream().filter(store -> store.id().equals(id)).findFirst();
    }

    public Store holding(Copy copy) {
        return find(copy.store()).orElseThrow();
    }

    public StoreFormat formatOf(Store store) {
        return terms.getOrDefault(store.id(), StoreFormat.USUAL);
    }

    /** With these alone chosen. If none is named, nothing changes. */
    public Stores only(Set<StoreId> ids) {
        ids.forEach(this::require);
        return ids.isEmpty() ? this : new Stores(local, configured, terms, ids);
    }

    /** Without the named ones. */
    public Stores builtIn() {
        return new Stores(
                local,
                configured.stream().filter(store -> store.id().isBuiltIn()).toList(),
                terms,
                chosen);
    }

    private void require(StoreId id) {
        if (find(id).isPresent()) {
            return;
        } else if (id.equals(StoreId.S3)) {
            throw Failure.usage("--store " + id + " needs S3, which is off", "add --s3 and its options");
        }
        List<String> names =
                chosenOrNot().stream().map(store -> store.id().text()).toList();
        List<String> near = Spelling.near(id.text(), names);
        throw Failure.usage(
                "there is no store named \"" + id + "\"",
                near.isEmpty()
                        ? "--store takes one of " + String.join(", ", names)
                        : "did you mean " + Text.some(near) + "?");
    }
}
