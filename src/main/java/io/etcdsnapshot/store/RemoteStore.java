package io.etcdsnapshot.store;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Copy;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A store beyond the node's own disk, where an upload can be cut off and each right has to be granted. */
public interface RemoteStore extends Store {
    enum Right {
        LIST,
        PUT,
        GET,
        DELETE
    }

    /** Gives up the uploads that crashed runs left. The caller holds the lock, and has none under way. */
    void abortLeftovers();

    /** Tries these rights where no server looks for snapshots, and tells why any is lacking. It leaves nothing locked. */
    Map<Right, Failure> lackingRights(Set<Right> needed);

    /** The copies that a delete marker or an overwrite hides, in a store that keeps versions. */
    default List<Copy> hidden() {
        return List.of();
    }

    /** Whether it locks its copies against deletion. */
    default boolean isLocked() {
        return false;
    }

    /** The same store for reading, with those copies among the others. */
    default RemoteStore withHidden() {
        return this;
    }
}
