package io.etcdsnapshot.retention;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.snapshot.Origin;
import java.util.Collection;
import java.util.Set;

/** Tells this cluster's copies from those of another cluster that shares a store. */
public final class Ownership {
    /**
     * Whether a copy is ours, or bears no cluster's id and so is taken to be.
     *
     * @param ourId empty if it is unknown
     */
    public static boolean isOurs(String ourId, Origin origin) {
        return origin.clusterId().isEmpty() || origin.clusterId().equals(ourId);
    }

    /** The one id on all that this node has stored under this token, or empty. */
    public static String inferredId(Origin us, Collection<Origin> all) {
        Set<String> ids = all.stream()
                .filter(origin ->
                        origin.node().equals(us.node()) && origin.tokenHash().equals(us.tokenHash()))
                .filter(origin ->
                        !origin.tokenHash().isEmpty() && !origin.clusterId().isEmpty())
                .map(Origin::clusterId)
                .collect(toSet());
        return ids.size() == 1 ? ids.iterator().next() : "";
    }

    /** False only if both tokens are known, and differ. */
    public static boolean mayShareToken(Origin us, Origin other) {
        return us.tokenHash().isEmpty()
                || other.tokenHash().isEmpty()
                || us.tokenHash().equals(other.tokenHash());
    }

    private Ownership() {}
}
