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

    /** One side of a comparison, which may be the running etcd. {@code --at} is meant for the side that is {@code latest}. */
    public ClusterState side(String argument, Predicate<Key> needed) {
        if (argument.equals(OpenSnapshot.LIVE)) {
            return ClusterState.of(_ -> opener.live(), needed, keys);
        }
        SnapshotFilter narrowed = argument.equals("latest") ? wanted : wanted.at(Optional.empty());
        return new Snapshots(opener, keys, narrowed).open(argument, needed);
    }

    public Snapshots at(Point point) {
        return new Snapshots(opener, keys, wanted.at(Optional.of(point)));
    }
}
