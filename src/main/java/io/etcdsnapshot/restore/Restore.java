package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.distribution.RestoreTarget;
import io.etcdsnapshot.distribution.Supervisor;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.read.Opener;
import io.etcdsnapshot.snapshot.Suspicion;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Checks all that it can, shows a plan, and only once that is approved has the {@link RestoreExecutor} change anything. */
public final class Restore {
    private final Settings settings;
    private final Host host;
    private final Opener opener;
    private final ClusterProbe probe;
    private final RestoreExecutor executor;
    private final Reporter reporter;

    public Restore(
            Settings settings,
            Opener opener,
            ClusterProbe probe,
            RestoreExecutor executor,
            Host host,
            Reporter reporter) {
        this.settings = settings;
        this.host = host;
        this.opener = opener;
        this.probe = probe;
        this.executor = executor;
        this.reporter = reporter;
    }

    public Ending run(RestoreRequest request, Predicate<Plan> approves) {
        RestoreTarget target = settings.node().distribution().restoreTarget(request.options(), host, reporter);
        EtcdDataDir site = target.site()
                .orElseThrow(() -> Failure.usage(
                        "nothing tells where etcd keeps its data on this machine",
                        "give etcd's --data-dir, or install k3s, RKE2 or kubeadm's manifests first"));
        Path work = WorkDirectory.of(site);
        var planner = new RestorePlanner(
                request,
                settings,
                site,
                target.supervisor(),
                RestorePlanner.freeStamp(site, host.clock().instant()),
                probe,
                executor,
                approves);
        RestoreMethod method = RestoreMethod.of(target, planner);
        Optional<RestoreProgress> unfinished = WorkDirectory.unfinished(work);
        if (unfinished.isPresent()) {
            return resume(unfinished.get(), work, request, () -> method.resetOf(work), approves);
        }
        method.requireFit();
        if (planner.supervisor() instanceof Supervisor.Operator && !request.dryRun()) {
            site.requireStopped();
        }
        if (request.snapshot().isEmpty()) {
            return method.rejoin();
        }
        try (OpenSnapshot snapshot = opener.toRestore(
                request.snapshot().get(), request.wanted().forRestore(), Trees.nearest(Trees.parent(work)))) {
            if (!snapshot.unlisted().isEmpty()) {
                Failure unlisted = snapshot.unlisted().getFirst();
                throw Failure.of(
                        "a store that may hold a newer snapshot cannot be listed: " + unlisted.problem(),
                        "name the snapshot, or choose a store with --store",
                        unlisted);
            }
            if (snapshot.built()
                    && !snapshot.verified().isGood()
                    && request.wanted().time().isPresent()) {
                throw Failure.of(
                        "that moment is suspect, because " + Suspicion.clause(snapshot.suspicions()),
                        "choose an earlier one with --at, or this very one with --at-revision "
                                + snapshot.head().revision());
            }
            var preflight = new Preflight(settings, target, snapshot, reporter);
            return RestoreMethod.of(preflight.target(), planner).restore(preflight);
        }
    }

    /** Takes back the restore, finished or not, that has its note in a directory. */
    public Ending undo(Path work, boolean noService, Predicate<Plan> approves) {
        RestoreProgress noted = RestoreProgress.readIn(work)
                .orElseThrow(() -> Failure.usage(
                        work + " holds no restore that could be undone",
                        "name the directory from the last line of that restore"));
        RestoreProgress note = noService ? noted.under(new Supervisor.Operator()) : noted;
        for (Path place : note.state().oldData()) {
            if (Files.notExists(work.resolve(place))) {
                throw Failure.of(
                        "the old data is no longer in " + work.resolve(place),
                        "put it back there, or restore another snapshot instead");
            } else if (note.kind() == RestoreProgress.Kind.RESET && Reset.inodeOf(place) != note.oldInode()) {
                throw Failure.of(
                        place + " is not the directory that the reset left, but perhaps a copy",
                        "stop the server, and put that and the certificates in " + work + " back by hand");
            }
        }
        Path unfinished = WorkDirectory.of(note.site());
        if (Files.exists(RestoreProgress.fileIn(unfinished))
                && !Trees.real(unfinished).equals(Trees.real(work))) {
            throw Failure.of(
                    "a later restore is unfinished",
                    "undo that first: `" + RestoreProgress.undoCommand(unfinished) + "`");
        } else if (!WorkDirectory.isNextTo(note.site(), work)) {
            throw Failure.of(
                    work + " belongs to the data directory " + note.site().dataDir(), "move it back to " + note.kept());
        } else if (note.supervisor() instanceof Supervisor.Operator && note.kind() == RestoreProgress.Kind.MEMBER) {
            note.site().requireStopped();
        }
        return approves.test(new Plan.Undo(note, work)) ? executor.undo(note, work) : new Ending.NotCarriedOut();
    }

    private Ending resume(
            RestoreProgress note,
            Path work,
            RestoreRequest request,
            Supplier<Program> reset,
            Predicate<Plan> approves) {
        if (!note.request().equals(request.words())) {
            throw Failure.of(
                    "an earlier restore was cut short, and asked for something else: `restore " + note.request() + "`",
                    "run that again to finish it, or `" + RestoreProgress.undoCommand(work) + "`");
        }
        return approves.test(new Plan.Resume(note, work))
                ? executor.resume(note, work, reset)
                : new Ending.NotCarriedOut();
    }
}
