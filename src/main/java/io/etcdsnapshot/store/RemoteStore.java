package io.etcdsnapshot.store;

import io.etcdsnapshot.base.Failure;
import java.util.Map;

/** A store across a network, where an upload can be cut off and each right has to be granted. */
public interface RemoteStore extends Store {
    enum Right {
        LIST,
        PUT,
        GET,
        DELETE
    }

    /** Gives up the uploads that crashed runs left. The caller holds the lock, and has none under way. */
    void abortLeftovers();

    /** Tries each right on a small object where no server looks for snapshots, and tells why any is lacking. */
    Map<Right, Failure> lackingRights();
}
