package io.etcdsnapshot.store;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.blob.BlobFolder;
import java.time.Clock;

/**
 * All that a store and its journal are built on.
 *
 * @param withHidden whether it is read with what was deleted or overwritten
 */
public record StoreSite(
        StoreId id,
        BlobFolder folder,
        Layout layout,
        PlaceCheck place,
        StoreFormat terms,
        boolean withHidden,
        String node,
        Clock clock,
        Reporter reporter) {
    /** With no marker, and nothing to hide. */
    public StoreSite(StoreId id, BlobFolder folder, Layout layout, String node, Clock clock, Reporter reporter) {
        this(id, folder, layout, PlaceCheck.ANY, StoreFormat.USUAL, false, node, clock, reporter);
    }

    StoreSite at(PlaceCheck checked) {
        return new StoreSite(id, folder, layout, checked, terms, withHidden, node, clock, reporter);
    }

    public Store store() {
        return withHidden ? new AllVersions(this) : new BlobStore(this);
    }

    /** Another store that lies below this one, at a path that ends in a slash. */
    public StoreSite below(String path) {
        return new StoreSite(
                id, folder.within(path), layout.foundAt(path), place, terms, withHidden, node, clock, reporter);
    }

    public StoreSite within(String subfolder) {
        return new StoreSite(
                id,
                folder.within(subfolder),
                layout.within(subfolder),
                place,
                terms,
                withHidden,
                node,
                clock,
                reporter);
    }

    /** A token could be guessed from its hash, which only a server needs to see. */
    Origin asStored(Origin origin) {
        return terms.encrypts() && !id.isBuiltIn()
                ? new Origin(origin.distro(), origin.node(), origin.cluster(), "")
                : origin;
    }
}
