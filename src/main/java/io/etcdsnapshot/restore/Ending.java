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
     */
    record Restored(RestoreProgress note, List<Path> oldData, Optional<Path> kept, Seen seen) implements Ending {}

    /**
     * What came of the start.
     *
     * @param waitingFor the other members that are not known to have been restored
     * @param outlived whether the old cluster goes on without this member
     * @param serving whether etcd was seen to serve the restored data
     * @param trouble that came after the point at which the restore would have been rolled back
     */
    record Seen(List<MemberCommand> waitingFor, boolean outlived, boolean serving, Optional<Failure> trouble) {
        static Seen nothingOf(RestoreProgress note) {
            return new Seen(note.roster().others(), false, false, Optional.empty());
        }

        Seen withEtcdServing() {
            return new Seen(waitingFor, outlived, true, trouble);
        }

        Seen with(Failure failure) {
            return new Seen(waitingFor, outlived, serving, Optional.of(failure));
        }

        public boolean works() {
            return serving && trouble.isEmpty();
        }
    }

    /** The file is ready for etcdutl. */
    record Prepared(Path file, ByHand.NewDataDir commands) implements Ending {}

    /** What the restore had made is kept, if etcd may have run on it. */
    record Undone(RestoreProgress note, Optional<Path> kept, Optional<Failure> trouble) implements Ending {}
}
