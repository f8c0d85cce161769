package io.etcdsnapshot.read;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Replay;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/**
 * A state that a journal can give. It stands among the copies that {@code latest} may mean, and is built only if it is chosen.
 *
 * @param store the one that holds its base
 * @param copy what it is expected to be
 * @param cautions for whoever chooses it
 */
public record Moment(Copy copy, Store store, Copy base, Origin origin, Changes changes, List<String> cautions) {

    /** A revision, and a time at which the cluster was at it. */
    public record Reached(long revision, Instant time) {}

    /** What lies between the base and the moment. */
    @FunctionalInterface
    public interface Changes {
        /** It throws {@link Damaged} if they are, and {@link NoIdentity} if they are encrypted to someone else. */
        Reached addTo(Replay replay, Identities identities, Runnable onProgress) throws IOException;
    }

    /** Finds the ways to a point. */
    @FunctionalInterface
    public interface Search {
        Ways to(Point point, Set<StoreId> stores);
    }

    /**
     * What a search has found.
     *
     * @param journaled whether the stores have a journal at all
     * @param unlisted the stores whose journal could not be listed
     */
    public record Ways(List<Moment> moments, boolean journaled, List<Failure> unlisted) {
        public static final Ways NONE = new Ways(List.of(), false, List.of());
    }
}
