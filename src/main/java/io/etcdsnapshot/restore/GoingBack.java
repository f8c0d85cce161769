package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.RestoreTarget;
import io.etcdsnapshot.distribution.Supervisor;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Undoes a restore. Once its data has been served, clients know the raised revision, and would be deaf to a lower one. So the old
 * data is then restored like any snapshot, and only otherwise are its files moved back.
 */
record GoingBack(Restore restore, RestoreRequest request, Predicate<Plan> approves) {
    private static final String BY_MOVING =
            "--bump-revision=0 moves the old files back as they are, after which every client of etcd must be restarted";

    Ending from(Path work) {
        RestoreProgress note = RestoreProgress.readIn(work)
                .orElseThrow(() -> Failure.usage(
                        work + " holds no restore that could be undone",
                        "name the directory from the last line of that restore"));
        for (Path place : note.state().oldData()) {
            if (Files.notExists(work.resolve(place))) {
                throw Failure.of(
                        "the old data is no longer in " + work.resolve(place),
                        "put it back there, or restore another snapshot instead");
            }
        }
        if (!WorkDirectory.isNextTo(note.site(), work)) {
            throw Failure.of(
                    work + " belongs to the data directory " + note.site().dataDir(), "move it back to " + note.kept());
        }
        Served seen = Served.of(note, work);
        // One that was never finished may well have left no data to read.
        boolean served =
                seen == Served.YES || (seen == Served.UNKNOWN && !WorkDirectory.isOfUnfinished(note.site(), work));
        return served && !isForced() ? byRestoring(note, work) : byMoving(note, work, served);
    }

    /** Whether the operator has accepted that the revision falls. */
    private boolean isForced() {
        return request.bump().equals(Optional.of(0L));
    }

    private Ending byMoving(RestoreProgress noted, Path work, boolean served) {
        RestoreProgress note = noted.under(
                request.options().noService()
                        ? new Supervisor.Operator()
                        : noted.supervisor().asItIsNow(restore.host()));
        Path later = WorkDirectory.of(note.site());
        if (Files.exists(RestoreProgress.fileIn(later)) && !Trees.real(later).equals(Trees.real(work))) {
            throw Failure.of(
                    "a later restore is unfinished",
                    "undo that first: `sudo " + RestoreProgress.undoCommand(later) + "`");
        }
        for (Path place : note.state().oldData()) {
            if (note.kind() == RestoreProgress.Kind.RESET
                    && place.isAbsolute()
                    && Reset.inodeOf(place) != note.oldInode()) {
                throw Failure.of(
                        place + " is not the directory that the reset left, but perhaps a copy",
                        "stop the server, and put that and the certificates in " + work + " back by hand");
            }
        }
        if (note.supervisor() instanceof Supervisor.Operator
                && (note.kind() == RestoreProgress.Kind.MEMBER || note.kind() == RestoreProgress.Kind.SQLITE)) {
            note.site().requireStopped();
        }

        boolean replacesOther = !served && Served.isStray(note, work);
        if (!isForced()) {
            var _ = new UnfinishedRestore(note, work).liveRevision(restore.reporter());
        }
        return approves.test(new Plan.Undo(note, work, served || replacesOther))
                ? restore.executor().undo(note, work, isForced())
                : new Ending.NotCarriedOut();
    }

    private Ending byRestoring(RestoreProgress note, Path work) {
        if (note.kind() == RestoreProgress.Kind.REJOIN) {
            throw Failure.of(
                    "this server has joined the restored cluster, and cannot go back alone",
                    "run the undo that the restored server printed there, and then `restore --rejoin` here again");
        } else if (note.state().outlived()) {
            throw Failure.of(
                    "the old cluster went on after this member was restored, so its old data here lacks the last writes",
                    "run the undo that was printed on the member that was restored last; if that is lost, restore "
                            + work.resolve("member/snap/db"));
        }
        Optional<OldData> old = OldData.of(note, work);
        if (old.isEmpty() && !note.onSqlite().hadFile()) {
            throw Failure.of("the data that this restore replaced has no database", BY_MOVING);
        }
        RestoreTarget.Options then = note.options();
        var options = new RestoreTarget.Options(
                then.walDir(),
                then.service(),
                then.noService() || request.options().noService());
        return restore.plan(request.with(options, flagsOf(note)), Optional.of(note), approves, (planner, target) -> {
            if (!planner.site().equals(note.site())) {
                throw Failure.usage(
                        work + " belongs to the data directory "
                                + note.site().dataDir() + ", not to "
                                + planner.site().dataDir(),
                        "leave --data-dir out");
            }
            try (OpenSnapshot snapshot =
                    old.map(etcd -> open(etcd, planner)).orElseGet(() -> openSqlite(note, work, planner))) {
                InitialCluster.Choice given = request.members();
                Optional<String> self = given.member()
                        .or(() -> old.flatMap(
                                        etcd -> etcd.self(snapshot.verified().members()))
                                .filter(_ -> note.kind() == RestoreProgress.Kind.MEMBER
                                        && given.initialCluster().isEmpty()));
                return restore.restore(
                        snapshot, target, planner.asking(planner.request().as(self)));
            }
        });
    }

    /** Those of the restore's own flags that the other members' commands had, and need again. */
    private static List<String> flagsOf(RestoreProgress note) {
        var flags = new ArrayList<String>();
        if (note.request().contains(" --no-service")) {
            flags.add("--no-service");
        }
        if (note.request().contains("--wal-dir=")) {
            flags.add("--wal-dir=" + note.site().log());
        }
        return flags;
    }

    private OpenSnapshot open(OldData old, RestorePlanner planner) {
        restore.settings()
                .headroom()
                .require(planner.disk(), old.place().database().toFile().length());
        try {
            return old.open(restore.opener(), restore.settings().node().distro(), planner.disk());
        } catch (Failure e) {
            // Any other failure is a verdict on the database's own pages.
            String withoutLog = e.getCause() instanceof IOException
                    ? "`restore " + Text.shellWord(old.place().database().toString())
                            + "` takes the database without its log, and "
                    : "";
            throw Failure.of(e.problem(), withoutLog + BY_MOVING, e);
        }
    }

    private OpenSnapshot openSqlite(RestoreProgress note, Path work, RestorePlanner planner) {
        try {
            return restore.opener()
                    .ofFile(
                            note.sqlite().in(WorkDirectory.oldSqlite(work)).database(),
                            OldData.tokenIn(work, Distro.K3S),
                            planner.disk());
        } catch (Failure e) {
            throw Failure.of(e.problem(), BY_MOVING, e);
        }
    }

    /** To the file that another member has made of its old data. */
    Ending withTheOthers() {
        return restore.plan(request, Optional.empty(), approves, (planner, target) -> {
            try (OpenSnapshot snapshot = restore.open(request, planner)) {
                new LostWritesCheck(
                                snapshot.head(), planner.site(), planner.disk(), restore.opener(), restore.reporter())
                        .requireNotAhead();
                return restore.restore(snapshot, target, planner);
            }
        });
    }
}
