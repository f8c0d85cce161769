package io.etcdsnapshot.catalog;

import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/** What the journals add to the snapshots that a new one is compared with. */
public interface JournalBases {
    JournalBases NONE = new JournalBases() {
        @Override
        public List<Supplier<List<StoredCopy>>> bases() {
            return List.of();
        }

        @Override
        public long lastRevisionBehind(StoredCopy base, Instant by) {
            return 0;
        }
    };

    /** A way to list each store's, oldest first. */
    List<Supplier<List<StoredCopy>>> bases();

    /** How far the changes behind a base had reached by some time, or 0. */
    long lastRevisionBehind(StoredCopy base, Instant by);
}
