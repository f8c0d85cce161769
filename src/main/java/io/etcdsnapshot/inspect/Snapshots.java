package io.etcdsnapshot.inspect;

import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.read.Opener;
import io.etcdsnapshot.read.Point;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.scratch.ScratchFile;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Opens the state that an operand names. */
public record Snapshots(Opener opener, KeySearch keys, SnapshotFilter wanted) {
    public ClusterState open(String argument, Predicate<Key> needed) {
        return ClusterState.of(early -> opener.toRead(argument, wanted, early), needed, keys);
    }

    /** As {@link #open}, but it may be the running datastore. */
    public ClusterState openOrLive(String argument, Predicate<Key> needed) {
        return ClusterState.of(early -> storedOrLive(argument, early), needed, keys);
    }

    /** As {@link #openOrLive}, with every key in the state's ordered index and none elsewhere. */
    public ClusterState toServe(String argument) {
        return ClusterState.of(early -> storedOrLive(argument, early), _ -> false, _ -> true, keys);
    }

    private OpenSnapshot storedOrLive(String argument, Consumer<Database> early) {
        if (!argument.equals(OpenSnapshot.LIVE)) {
            return opener.toRead(argument, wanted, early);
        }
        wanted.requireNoPoint();
        return opener.live();
    }

    public Snapshots atNoPoint() {
        return new Snapshots(opener, keys, wanted.at(Optional.empty()));
    }

    public Snapshots at(Point point) {
        return new Snapshots(opener, keys, wanted.at(Optional.of(point)));
    }

    ScratchFile scratchFile() {
        return opener.checker().scratch().file(0, opener.reporter());
    }
}
