package io.etcdsnapshot.restore;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.DatabaseHead;
import io.etcdsnapshot.database.WriteAheadLog;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.distribution.RestoreTarget;
import io.etcdsnapshot.distribution.Supervisor;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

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
        return served && !request.bump().equals(Optional.of(0L))
                ? byRestoring(note, work)
                : byMoving(note, work, served);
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
            if (note.kind() == RestoreProgress.Kind.RESET && Reset.inodeOf(place) != note.oldInode()) {
                throw Failure.of(
                        place + " is not the directory that the reset left, but perhaps a copy",
                        "stop the server, and put that and the certificates in " + work + " back by hand");
            }
        }
        if (note.supervisor() instanceof Supervisor.Operator && note.kind() == RestoreProgress.Kind.MEMBER) {
            note.site().requireStopped();
        }
        boolean isForced = request.bump().equals(Optional.of(0L));
        boolean replacesOther = !served && Served.isStray(note, work);
        if (!isForced) {
            var _ = new UnfinishedRestore(note, work).liveRevision(restore.reporter());
        }
        return approves.test(new Plan.Undo(note, work, served || replacesOther))
                ? restore.executor().undo(note, work, isForced)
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
        OldData old = OldData.of(note, work)
                .orElseThrow(() -> Failure.of("the data that this restore replaced has no database", BY_MOVING));
        RestoreTarget.Options then = note.options();
        var options = new RestoreTarget.Options(
                then.walDir(),
                then.service(),
                then.noService() || request.options().noService());
        return restore.plan(
                request.with(options, request.members(), flagsOf(note)),
                Optional.of(note),
                approves,
                (planner, target) -> {
                    if (!planner.site().equals(note.site())) {
                        throw Failure.usage(
                                work + " belongs to the data directory "
                                        + note.site().dataDir() + ", not to "
                                        + planner.site().dataDir(),
                                "leave --data-dir out");
                    }
                    try (OpenSnapshot snapshot = open(old, planner)) {
                        InitialCluster.Choice given = request.members();
                        Optional<String> self = given.member()
                                .or(() -> old.self(snapshot.verified().members())
                                        .filter(_ -> note.kind() == RestoreProgress.Kind.MEMBER
                                                && given.initialCluster().isEmpty()));
                        return restore.restore(
                                snapshot,
                                target,
                                planner.asking(request.with(
                                        options,
                                        new InitialCluster.Choice(self, given.single(), given.initialCluster()),
                                        flagsOf(note))));
                    }
                });
    }

    /** Those of the restore's own flags that the other members' commands had, and need again. */
    private static List<String> flagsOf(RestoreProgress note) {
        return Stream.concat(
                        Stream.of("--no-service").filter(flag -> note.request().contains(" " + flag)),
                        note
                                .site()
                                .walDir()
                                .filter(_ -> note.request().contains("--wal-dir="))
                                .map(wal -> "--wal-dir=" + wal)
                                .stream())
                .toList();
    }

    private OpenSnapshot open(OldData old, RestorePlanner planner) {
        restore.settings()
                .headroom()
                .require(planner.disk(), old.place().database().toFile().length());
        try {
            return old.open(restore.opener(), restore.settings().node().distro(), planner.disk());
        } catch (Failure e) {
            throw Failure.of(
                    e.problem(),
                    "`restore " + Text.shellWord(old.place().database().toString())
                            + "` takes the database without its log, and " + BY_MOVING,
                    e);
        }
    }

    /** The members stopped at different times, and only this one can tell whether it had got further. */
    Ending withTheOthers() {
        return restore.plan(request, Optional.empty(), approves, (planner, target) -> {
            try (OpenSnapshot snapshot = restore.open(request, planner)) {
                requireNotAhead(snapshot, planner);
                return restore.restore(snapshot, target, planner);
            }
        });
    }

    private void requireNotAhead(OpenSnapshot chosen, RestorePlanner planner) {
        EtcdDataDir site = planner.site();
        DatabaseHead theirs = chosen.head();
        Set<Long> ids = theirs.members().stream().map(Member::id).collect(toSet());
        Predicate<EtcdDataDir> isOfThatCluster = data -> data.head(restore.reporter()).stream()
                .flatMap(head -> head.members().stream())
                .anyMatch(member -> ids.contains(member.id()));
        String problem = "this member's old data may have writes that the file lacks";
        if (Files.notExists(site.member())) {
            throw Failure.usage(
                    "there is no etcd data in " + site.dataDir(),
                    "give this member's --data-dir, or leave --undo out if it has lost its data");
        } else if (isOfThatCluster.test(site)) {
            if (isAhead(site, theirs, planner)) {
                throw Failure.of(
                        problem,
                        "make a snapshot of it with `etcd-snapshot save` or `download`, and restore that on every member");
            }
            return;
        }
        WorkDirectory.ofFinished(site.dataDir()).stream()
                .flatMap(work -> RestoreProgress.readIn(work).flatMap(note -> OldData.of(note, work)).stream())
                .filter(old -> isOfThatCluster.test(old.place()))
                .findFirst()
                .filter(old -> isAhead(old.place(), theirs, planner))
                .ifPresent(old -> {
                    throw Failure.of(
                            problem,
                            "run `sudo " + RestoreProgress.undoCommand(old.work())
                                    + "` here instead, and the commands that it prints on every other member");
                });
    }

    /** Revisions cannot tell, since a leader that was cut off has requests in its log that the cluster never took. */
    private boolean isAhead(EtcdDataDir data, DatabaseHead theirs, RestorePlanner planner) {
        Optional<WriteAheadLog> log = restore.reporter().attempt("the old log", () -> OldData.logOf(data));
        if (log.isEmpty()) {
            return data.head(restore.reporter()).orElseThrow().revision() > theirs.revision();
        }
        // An election adds to the log too, and changes no key.
        return log.get().end().compareTo(theirs.applied()) > 0
                && !restore.reporter()
                        .attempt("the old data", () -> endsAs(theirs, data, log.get(), planner))
                        .orElse(false);
    }

    private boolean endsAs(DatabaseHead theirs, EtcdDataDir data, WriteAheadLog log, RestorePlanner planner) {
        try (OpenSnapshot own = restore.opener()
                .ofStoppedMember(data.database(), log, Instant.EPOCH, List.of(), Optional.empty(), planner.disk())) {
            return own.head().revision() == theirs.revision() && own.head().digest() == theirs.digest();
        }
    }
}
