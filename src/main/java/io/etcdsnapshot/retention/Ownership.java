package io.etcdsnapshot.retention;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.snapshot.Origin;
import java.util.Collection;
import java.util.Set;
import java.util.function.Predicate;

/** Tells this cluster's objects from those of another cluster that shares the bucket folder. */
public final class Ownership {
    /** Accepts the origins among {@code all} that are ours, or that bear no cluster's mark. */
    public static Predicate<Origin> ours(Origin us, Collection<Origin> all) {
        if (!us.clusterId().isEmpty()) {
            return origin -> origin.clusterId().isEmpty() || origin.clusterId().equals(us.clusterId());
        }
        // The API server could not tell us our id, so we learn it from what this node uploaded under this token.
        Set<String> ids = all.stream()
                .filter(origin ->
                        origin.node().equals(us.node()) && origin.tokenHash().equals(us.tokenHash()))
                .filter(origin ->
                        !origin.tokenHash().isEmpty() && !origin.clusterId().isEmpty())
                .map(Origin::clusterId)
                .collect(toSet());
        return origin -> origin.clusterId().isEmpty() || ids.equals(Set.of(origin.clusterId()));
    }

    private Ownership() {}
}
