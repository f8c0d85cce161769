package io.etcdsnapshot.operation;

import io.etcdsnapshot.snapshot.BootstrapKeys;
import io.etcdsnapshot.snapshot.Damaged;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Snapshot;
import io.etcdsnapshot.snapshot.SnapshotReader;
import io.etcdsnapshot.store.SnapshotStore;
import io.etcdsnapshot.support.Causes;
import java.io.OutputStream;
import java.util.Set;
import java.util.TreeSet;

/** What reading one copy in full showed. */
public sealed interface Inspection {
    Snapshot snapshot();

    /**
     * A copy that would restore.
     *
     * @param tokenHashes of the server tokens that can restore it; empty if it does not say
     */
    record Sound(Snapshot snapshot, String checksum, Origin origin, Set<String> tokenHashes) implements Inspection {
        public boolean needsAnotherToken(String today) {
            return !today.isEmpty() && !tokenHashes.isEmpty() && !tokenHashes.contains(today);
        }

        String likelyTokenHash(String today) {
            return tokenHashes.contains(today)
                    ? today
                    : tokenHashes.size() == 1 ? tokenHashes.iterator().next() : "";
        }

        void warnOfToken(Resources resources) {
            String today = resources.tokenHash();
            if (needsAnotherToken(today)) {
                resources
                        .log()
                        .warn(snapshot.location() + " was taken under another server token (hash "
                                + String.join(" or ", new TreeSet<>(tokenHashes)) + ", today's is " + today
                                + "), and restores only with that token.");
            }
        }
    }

    /**
     * A copy that cannot be relied on.
     *
     * @param damaged false if it could not be read, so that it may be sound after all
     */
    record Bad(Snapshot snapshot, String problem, boolean damaged) implements Inspection {}

    /**
     * Reads the copy, unzipped, into {@code plain}.
     *
     * @throws Failure if it cannot be read, which says nothing about the copy
     */
    static Inspection of(Resources resources, Snapshot snapshot, OutputStream plain, String activity) {
        SnapshotStore store = resources.store(snapshot.storage());
        Origin origin = store.origin(snapshot).orElse(Origin.UNKNOWN);
        boolean search = origin.tokenHash().isEmpty() && !resources.tokenHash().isEmpty();
        return store.read(snapshot, content -> {
            var keys = new BootstrapKeys(plain);
            try {
                String checksum = SnapshotReader.read(
                        content,
                        snapshot.compressed(),
                        search ? keys : plain,
                        done -> resources.log().progress(activity, done, snapshot.size()));
                return new Sound(
                        snapshot,
                        checksum,
                        origin,
                        origin.tokenHash().isEmpty() ? keys.tokenHashes() : Set.of(origin.tokenHash()));
            } catch (Damaged e) {
                return new Bad(snapshot, Causes.message(e), true);
            }
        });
    }
}
