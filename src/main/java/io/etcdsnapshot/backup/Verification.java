package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.format.BootstrapKeys;
import io.etcdsnapshot.format.Damaged;
import io.etcdsnapshot.format.SnapshotReader;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.store.Store;
import java.io.OutputStream;
import java.util.Set;
import java.util.TreeSet;

/** What reading one copy in full showed. */
public sealed interface Verification {
    Copy snapshot();

    /**
     * A copy that would restore.
     *
     * @param tokenHashes of the server tokens that can restore it; empty if it does not say
     */
    record Sound(Copy snapshot, String checksum, Origin origin, Set<String> tokenHashes) implements Verification {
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
    record Bad(Copy snapshot, String problem, boolean damaged) implements Verification {}

    /**
     * Reads the copy, unzipped, into {@code plain}.
     *
     * @throws Failure if it cannot be read, which says nothing about the copy
     */
    static Verification of(Resources resources, Copy snapshot, OutputStream plain, String activity) {
        Store store = resources.store(snapshot.storage());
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
