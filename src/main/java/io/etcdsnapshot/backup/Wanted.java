package io.etcdsnapshot.backup;

import io.etcdsnapshot.snapshot.StoreId;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;

/**
 * What narrows the choice of a snapshot.
 *
 * @param cluster an id, or the start of one
 * @param at makes {@code latest} the newest at that time
 * @param prefersOwnCluster whether this node's is taken from among several, or the operator has to say
 */
public record Wanted(Catalog.Filter filter, Optional<String> cluster, Optional<Instant> at, boolean prefersOwnCluster) {

    public static final Wanted ANY = new Wanted(Catalog.Filter.NONE, Optional.empty(), Optional.empty());

    public Wanted(Catalog.Filter filter, Optional<String> cluster, Optional<Instant> at) {
        this(filter, cluster, at, true);
    }

    /** A reinstalled node is a new cluster that wants the old one's data. */
    public Wanted forRestore() {
        return new Wanted(filter, cluster, at, false);
    }

    public Wanted in(StoreId store) {
        return new Wanted(new Catalog.Filter(filter.series(), Set.of(store)), cluster, at, prefersOwnCluster);
    }
}
