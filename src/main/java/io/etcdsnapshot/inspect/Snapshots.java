package io.etcdsnapshot.inspect;

import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.read.Opener;
import io.etcdsnapshot.read.Point;
import io.etcdsnapshot.read.SnapshotFilter;
import java.util.Optional;
import java.util.function.Predicate;

/** Opens the state that an operand names. */
public record Snapshots(Opener opener, KeySearch keys, SnapshotFilter wanted) {
    public ClusterState open(String argument, Predicate<Key> needed) {
        return ClusterState.of(early -> opener.toRead(argument, wanted, early), needed, keys);
    }

    /** As {@link #open}, but it may be the running datastore. */
    public ClusterState openOrLive(String argument, Predicate<Key> needed) {
        if (!argument.equals(OpenSnapshot.LIVE)) {
            return open(argument, needed);
        }
        wanted.requireNoPoint();
        return ClusterState.of(_ -> opener.live(), needed, keys);
    }

    /** One side of a comparison. {@code --at} is meant for the side that is {@code latest}. */
    public ClusterState side(String argument, Predicate<Key> needed) {
        return (argument.equals("latest") ? this : new Snapshots(opener, keys, wanted.at(Optional.empty())))
                .openOrLive(argument, needed);
    }

    public Snapshots at(Point point) {
        return new Snapshots(opener, keys, wanted.at(Optional.of(point)));
    }
}
