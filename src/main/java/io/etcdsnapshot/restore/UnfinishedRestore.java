package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.distribution.Distribution;
import io.etcdsnapshot.distribution.KubeadmManifest;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.OpenFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A restore that was cut short, and whose node has not come up on the new data by itself. */
public record UnfinishedRestore(RestoreProgress note, Path work) {
    /** It only looks, and a restore that is at work just now is none. */
    public static Optional<UnfinishedRestore> on(Distribution distribution, Host host, Reporter reporter) {
        // Before kubeadm has run on a lost node's successor, nothing says where the data is.
        Path dataDir = distribution.etcdDataDir().orElseGet(() -> host.system(KubeadmManifest.DEFAULT_DATA_DIR));
        return reporter.attempt(
                        "an unfinished restore",
                        () -> WorkDirectory.withNote(dataDir)
                                .flatMap(UnfinishedRestore::in)
                                .or(() -> halfUndone(dataDir))
                                .filter(found -> !isLocked(found.work())))
                .flatMap(found -> found);
    }

    private static Optional<UnfinishedRestore> halfUndone(Path dataDir) {
        return WorkDirectory.ofFinished(dataDir).stream()
                .limit(1)
                .flatMap(work -> in(work).stream())
                .filter(found -> found.note.done() < found.note.steps())
                .findFirst();
    }

    static Optional<UnfinishedRestore> in(Path work) {
        return RestoreProgress.readIn(work)
                .filter(note -> !isOver(note, work))
                .map(note -> new UnfinishedRestore(note, work));
    }

    /** Nothing is left to do then but to give its directory the final name. */
    static boolean isOver(RestoreProgress note, Path work) {
        return !note.supervisor().isHolding() && Served.of(note, work) == Served.YES;
    }

    private static boolean isLocked(Path work) {
        try {
            return OpenFiles.isAnyLocked(List.of(work));
        } catch (IOException e) {
            throw Failure.cannot("read", work, e);
        }
    }

    /** Whether it has left etcd stopped, which nobody should then simply start. */
    public boolean keepsEtcdDown() {
        return !note.site().isInUse();
    }

    public Failure failure() {
        if (!WorkDirectory.isOfUnfinished(note.site(), work)) {
            return Failure.of(
                    "the undoing of the restore of " + note.began() + " was cut short, and is unfinished",
                    "finish it with `sudo " + RestoreProgress.undoCommand(work) + "`");
        }
        return Failure.of(
                "`restore " + note.request() + "` of " + note.began() + " was cut short, and is unfinished",
                "finish it with `sudo " + RestoreProgress.resumeCommand(work) + "`, or take it back with `sudo "
                        + RestoreProgress.undoCommand(work) + "`");
    }
}
