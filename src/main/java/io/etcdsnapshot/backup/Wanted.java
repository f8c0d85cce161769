package io.etcdsnapshot.backup;

import java.time.Instant;
import java.util.Optional;

/**
 * What narrows the choice of a snapshot.
 *
 * @param cluster an id, or the start of one
 * @param at makes {@code latest} the newest at that time
 */
public record Wanted(Catalog.Filter filter, Optional<String> cluster, Optional<Instant> at) {
    public static final Wanted ANY = new Wanted(Catalog.Filter.NONE, Optional.empty(), Optional.empty());
}
