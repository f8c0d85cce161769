package io.etcdsnapshot.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.store.blob.BlobFolder;
import io.etcdsnapshot.store.blob.Blobs;
import io.etcdsnapshot.store.blob.Label;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Tries a store's rights. It makes a real blob only where that is sure to be removable. */
record RightsProbe(StoreSite site) {
    Map<Blobs.Right, Failure> lacking(Set<Blobs.Right> needed, boolean removable) {
        BlobFolder folder = site.folder();
        // Unusable settings, or a missing share, are one fault and not four.
        var _ = folder.location("");
        site.place().admit(PlaceCheck.Use.PROBE);
        String path = site.layout().marker() + "-probe-" + site.node() + "-" + site.id();
        var label =
                new Label(Label.Kind.SIDECAR, Label.JSON, Map.of(), site.clock().instant());
        var lacking = new EnumMap<Blobs.Right, Failure>(Blobs.Right.class);
        for (Blobs.Right right : new TreeSet<>(needed)) {
            Runnable rehearsal = () -> folder.tell(path, (blobs, whole) -> blobs.rehearse(right, whole, label));
            Runnable probe = switch (right) {
                case LIST -> () -> folder.ask("", (blobs, whole) -> blobs.list(whole, 1));
                case PUT -> removable ? () -> folder.write(path, "{}".getBytes(UTF_8), label) : rehearsal;
                // Some stores deny whatever is not there.
                case GET ->
                    () -> Stream.of(path, site.layout().marker())
                            .filter(there -> !lacking.containsKey(Blobs.Right.LIST)
                                    && folder.stat(there).isPresent())
                            .findFirst()
                            .ifPresentOrElse(there -> folder.read(there, 0, 1), rehearsal);
                case DELETE -> () -> folder.delete(path);
            };
            Attempt.failureOf(probe).ifPresent(failure -> lacking.put(right, failure));
        }
        // A directory that takes no file gives none up.
        if (folder.traits().isOnDisk() && lacking.containsKey(Blobs.Right.PUT) && removable) {
            lacking.put(Blobs.Right.DELETE, lacking.get(Blobs.Right.PUT));
        }
        return lacking;
    }
}
