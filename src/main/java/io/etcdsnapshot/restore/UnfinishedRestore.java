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
import java.util.OptionalLong;

/** A restore or an undo that was cut short, and whose node has not come up on the new data by itself. */
public record UnfinishedRestore(RestoreProgress note, Path work) {
    /** It only looks, and a restore that is at work just now is none. */
    public static Optional<UnfinishedRestore> on(Distribution distribution, Host host, Reporter reporter) {
        // Before kubeadm has run on a lost node's successor, nothing says where the data is.
        Path dataDir = distribution.etcdDataDir().orElseGet(() -> host.system(KubeadmManifest.DEFAULT_DATA_DIR));
        return reporter.attempt("an unfinished restore", () -> of(dataDir).filter(found -> !isLocked(found.work())))
                .flatMap(found -> found);
    }

    /** An undo works in the directory of the finished restore. */
    static Optional<UnfinishedRestore> of(Path dataDir) {
        return WorkDirectory.withNote(dataDir)
                .flatMap(UnfinishedRestore::in)
                .or(() -> WorkDirectory.ofFinished(dataDir).stream()
                        .filter(UnfinishedRestore::hasStepsUndone)
                        .flatMap(work -> in(work).stream())
                        .findFirst());
    }

    private static boolean hasStepsUndone(Path work) {
        return RestoreProgress.readIfLegible(work)
                .filter(note -> note.done() < note.steps())
                .isPresent();
    }

    /** Of one that has served, nothing is left to do but to give its directory the final name. */
    private static Optional<UnfinishedRestore> in(Path work) {
        return RestoreProgress.readIn(work)
                .filter(note -> note.supervisor().isHolding() || Served.of(note, work) != Served.YES)
                .map(note -> new UnfinishedRestore(note, work));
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

    boolean isUndoing() {
        return note.state().undoing() || !WorkDirectory.isOfUnfinished(note.site(), work);
    }

    /** The revision of what etcd would start on now, which finishing or undoing may replace. It refuses if that has overtaken the restore. */
    OptionalLong liveRevision(Reporter reporter) {
        OptionalLong live = note.site().liveRevision(reporter);
        if (note.bump() > 0
                && note.kind() == RestoreProgress.Kind.MEMBER
                && live.orElse(0) > note.revision()
                && Served.of(note, work) == Served.NO) {
            throw Failure.of(
                    "other data has been put in " + note.site().dataDir() + " since the restore of " + note.began()
                            + ", and has got to revision " + live.getAsLong(),
                    "that restore is out of date, so give " + work
                            + " another name, and restore anew if you still want to");
        }
        return live;
    }

    public Failure failure() {
        String undo = "`sudo " + RestoreProgress.undoCommand(work) + "`";
        return isUndoing()
                ? Failure.of(
                        "the undoing of the restore of " + note.began() + " was cut short, and is unfinished",
                        "finish it with " + undo)
                : Failure.of(
                        "`restore " + note.request() + "` of " + note.began() + " was cut short, and is unfinished",
                        "finish it with `sudo " + RestoreProgress.resumeCommand(work) + "`, or take it back with "
                                + undo);
    }
}
