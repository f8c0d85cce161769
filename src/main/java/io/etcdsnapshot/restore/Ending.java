package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Failure;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** How a restore ended, unless it failed. */
public sealed interface Ending {
    /** The plan was shown, and no more. */
    record NotCarriedOut() implements Ending {}

    /**
     * The new data is in place.
     *
     * @param oldData where the old is
     * @param kept the directory by which it can be undone, if there is anything to go back to
     * @param serving whether etcd was seen to serve it
     * @param trouble that came after the point at which it would have been rolled back
     */
    record Restored(
            RestoreProgress note, List<Path> oldData, Optional<Path> kept, boolean serving, Optional<Failure> trouble)
            implements Ending {}

    /** The file is ready for etcdutl. */
    record Prepared(Path file, ByHand.NewDataDir commands) implements Ending {}

    /** What the restore had made is kept, if etcd may have run on it. */
    record Undone(RestoreProgress note, Optional<Path> kept, Optional<Failure> trouble) implements Ending {}
}
