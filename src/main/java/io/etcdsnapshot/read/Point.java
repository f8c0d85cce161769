package io.etcdsnapshot.read;

import java.time.Instant;
import java.util.Optional;

/** The place in a cluster's history that {@code latest} is to mean. */
public sealed interface Point {
    /**
     * The state at that time, or else the nearest before it.
     *
     * @param isNow whether it was given as "now", which is right whatever any clock says
     */
    record Time(Instant time, boolean isNow) implements Point {}

    /**
     * That very revision.
     *
     * @param near a time that tells which history is meant; the newest that has the revision if it is absent
     */
    record Revision(long number, Optional<Instant> near) implements Point {}
}
