package io.etcdsnapshot.store;

import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Ownership;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.blob.Blobs;
import java.time.Instant;
import java.util.function.Supplier;

/** Says when a summary that has no copy may go. It is stored first, so its copy may still be on its way. */
public record Orphans(Supplier<Origin> self, Instant now) {

    /** The caller holds this node's lock on the store, so no copy of its own is on its way. */
    public boolean mayGo(Instant written, Supplier<Summary> summary) {
        if (written.isBefore(now.minus(Blobs.ABANDONED_AFTER))) {
            return true;
        }
        Origin us = self.get();
        Origin writer = summary.get().origin();
        // Another cluster may have a node of our name.
        return writer.sharesNode(us) && writer.mayShareToken(us) && Ownership.of(us, writer) == Ownership.OURS;
    }
}
