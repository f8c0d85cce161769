package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.os.SmallFiles;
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
    private final RestoreNode target;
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
        this.target = new RestoreNode(settings, host, reporter);
        this.opener = opener;
        this.probe = probe;
        this.executor = executor;
        this.reporter = reporter;
    }

    public Ending run(RestoreRequest request, Predicate<Plan> approves) {
        requireFlagsFit(request);
        EtcdDataDir site = target.site(request.walDir())
                .orElseThrow(() -> Failure.usage(
                        "nothing tells where etcd keeps its data on this machine",
                        "give etcd's --data-dir, or install k3s, RKE2 or kubeadm's manifests first"));
        Path work = site.work();
        Optional<RestoreProgress> unfinished = WorkDirectory.unfinished(work);
        if (unfinished.isPresent()) {
            return resume(unfinished.get(), work, request, approves);
        }
        Optional<RancherService> setup = target.setup(request.service(), !request.noService());
        setup.ifPresent(RancherService::requireUsualPlaces);
        if (setup.isEmpty()) {
            site.requireSwappable();
            site.requireLogIsKnown();
        }
        var planner = new RestorePlanner(request, site, target, probe, executor, approves);
        if (request.snapshot().isEmpty()) {
            return planner.rejoin(setup.orElseThrow());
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
            var keys = KeyPlacement.of(snapshot.keys().get(), setup, target);
            keys.setup().ifPresent(RancherService::requireUsualPlaces);
            var preflight = new Preflight(settings, keys, snapshot, reporter);
            return keys.setup().isPresent()
                    ? planner.reset(keys.setup().get(), preflight, snapshot.file())
                    : planner.member(preflight, snapshot.file());
        }
    }

    /** Takes back the restore, finished or not, that has its note in a directory. */
    public Ending undo(Path work, boolean noService, Predicate<Plan> approves) {
        RestoreProgress noted = RestoreProgress.readIn(work)
                .orElseThrow(() -> Failure.usage(
                        work + " holds no restore that could be undone",
                        "name the directory from the last line of that restore"));
        RestoreProgress note = noService ? noted.under(new Supervisor.Operator()) : noted;
        for (Path place : note.oldData()) {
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
        Path unfinished = note.site().work();
        if (Files.exists(RestoreProgress.fileIn(unfinished))
                && !Trees.real(unfinished).equals(Trees.real(work))) {
            throw Failure.of(
                    "a later restore is unfinished",
                    "undo that first: `" + RestoreProgress.undoCommand(unfinished) + "`");
        } else if (!note.site().isNextTo(work)) {
            throw Failure.of(
                    work + " belongs to the data directory " + note.site().dataDir(), "move it back to " + note.kept());
        } else if (note.supervisor() instanceof Supervisor.Operator && note.kind() == RestoreProgress.Kind.MEMBER) {
            note.site().requireStopped();
        }
        return approves.test(new Plan.Undo(note, work)) ? executor.undo(note, work) : new Ending.NotCarriedOut();
    }

    private Ending resume(RestoreProgress note, Path work, RestoreRequest request, Predicate<Plan> approves) {
        if (!note.request().equals(request.words())) {
            throw Failure.of(
                    "an earlier restore was cut short, and asked for something else: `restore " + note.request() + "`",
                    "run that again to finish it, or `" + RestoreProgress.undoCommand(work) + "`");
        }
        // The note holds no secret, so the reset's command is worked out again.
        Supplier<Program> reset = () -> target.setup(request.service(), !request.noService())
                .orElseThrow()
                .reset(
                        WorkDirectory.snapshot(work),
                        settings.token()
                                .or(() -> SmallFiles.text(WorkDirectory.token(work))
                                        .map(Secret::new)));
        return approves.test(new Plan.Resume(note, work))
                ? executor.resume(note, work, reset)
                : new Ending.NotCarriedOut();
    }

    private void requireFlagsFit(RestoreRequest request) {
        Distro distro = settings.node().distro();
        if (distro.isRancher()
                && (request.walDir().isPresent() || !request.members().equals(InitialCluster.Choice.NONE))) {
            throw Failure.usage(
                    "--member, --single-member, --initial-cluster and --wal-dir do not apply to " + distro
                            + ", whose reset makes a cluster of one",
                    "leave them out, or give --distro etcd");
        } else if (!distro.isRancher()
                && (request.snapshot().isEmpty() || request.service().isPresent())) {
            throw Failure.usage(
                    "--rejoin and --service apply only to k3s and RKE2", "restore the same snapshot on every member");
        }
    }
}
