package io.etcdsnapshot.read;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.database.Replay;
import io.etcdsnapshot.format.Identities;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/**
 * A state that a journal can give. It stands among the copies that {@code latest} may mean, and is built only if it is chosen.
 *
 * @param copy what it is expected to be
 * @param cautions for whoever chooses it
 */
public record Moment(Copy copy, StoredCopy base, Changes changes, List<String> cautions) {
    /** A revision, and a time at which the cluster was at it. */
    public record Reached(long revision, Instant time) {}

    /** What lies between the base and the moment. */
    @FunctionalInterface
    public interface Changes {
        /** It throws {@link Damaged} if they are, and {@link NoIdentity} if they are encrypted to someone else. */
        Reached addTo(Replay replay, Identities identities, Runnable onProgress) throws IOException;
    }

    /** Looks into the journals of some stores. */
    @FunctionalInterface
    public interface Search {
        Journals in(Set<StoreId> stores);
    }

    /**
     * What a search has found.
     *
     * @param bases of all their chains, of whichever cluster
     * @param ways finds the moments of a point among the chains whose bases pass a test
     * @param mayBeAfter whether a snapshot may be from after a time, whatever its date, since its node's clock has been set
     * @param unlisted the stores whose journal could not be listed
     */
    public record Journals(
            List<StoredCopy> bases,
            BiFunction<Point, Predicate<StoredCopy>, List<Moment>> ways,
            BiPredicate<StoredCopy, Instant> mayBeAfter,
            List<Failure> unlisted) {
        public static final Journals NONE = new Journals(List.of(), (_, _) -> List.of(), (_, _) -> false, List.of());
    }
}
