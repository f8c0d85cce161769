package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Handover;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.distribution.RestoreTarget;
import io.etcdsnapshot.distribution.Supervisor;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.read.Opener;
import io.etcdsnapshot.snapshot.Suspicion;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Checks all that it can, shows a plan, and only once that is approved has the {@link RestoreExecutor} change anything. */
public record Restore(
        Settings settings, Opener opener, ClusterProbe probe, RestoreExecutor executor, Host host, Reporter reporter) {
    /** After this, the same words may well mean a newer snapshot. */
    private static final Duration SAME_REQUEST = Duration.ofDays(1);

    public Ending run(RestoreRequest request, Predicate<Plan> approves) {
        return plan(request, Optional.empty(), approves, (planner, target) -> {
            if (request.snapshot().isEmpty()) {
                return RestoreMethod.of(target, planner).rejoin();
            }
            try (OpenSnapshot snapshot = open(request, planner)) {
                return restore(snapshot, target, planner);
            }
        });
    }

    /**
     * Finishes the restore that the same request has begun, or else has a new one planned.
     *
     * @param undone the restore that this one goes back on
     */
    Ending plan(
            RestoreRequest request,
            Optional<RestoreProgress> undone,
            Predicate<Plan> approves,
            BiFunction<RestorePlanner, RestoreTarget, Ending> planning) {
        RestoreTarget target = settings.node().distribution().restoreTarget(request.options(), host, reporter);
        EtcdDataDir site = target.site()
                .orElseThrow(() -> Failure.usage(
                        "nothing tells where etcd keeps its data on this machine",
                        "give etcd's --data-dir, or install k3s, RKE2 or kubeadm first"));
        Optional<UnfinishedRestore> unfinished = UnfinishedRestore.of(site.dataDir())
                .filter(earlier -> earlier.isUndoing() || WorkDirectory.hasChanges(earlier.note(), earlier.work()))
                .filter(earlier -> !undone.equals(Optional.of(earlier.note())));
        if (unfinished.isPresent()) {
            RestoreProgress note = unfinished.get().note();
            if (unfinished.get().isUndoing()
                    || !note.request().equals(request.words())
                    || note.began().plus(SAME_REQUEST).isBefore(host.clock().instant())) {
                throw unfinished.get().failure();
            }
            return resume(unfinished.get().work(), approves);
        }
        var planner = new RestorePlanner(
                request,
                settings,
                site,
                target.supervisor(),
                RestorePlanner.freeStamp(site, host.clock().instant()),
                undone,
                probe,
                executor,
                approves);
        RestoreMethod.of(target, planner).requireFit();
        if (planner.supervisor() instanceof Supervisor.Operator && !request.dryRun()) {
            site.requireStopped();
        }
        return planning.apply(planner, target);
    }

    OpenSnapshot open(RestoreRequest request, RestorePlanner planner) {
        OpenSnapshot snapshot = opener.toRestore(
                request.snapshot().orElseThrow(), request.wanted().forRestore(), planner.disk());
        return Handover.of(snapshot, () -> {
            if (!snapshot.unlisted().isEmpty()) {
                Failure unlisted = snapshot.unlisted().getFirst();
                throw Failure.of(
                        "a store that may hold a newer snapshot cannot be listed: " + unlisted.problem(),
                        "name the snapshot, or choose a store with --store",
                        unlisted);
            } else if (snapshot.built()
                    && !snapshot.verified().isGood()
                    && request.wanted().time().isPresent()) {
                throw Failure.of(
                        "that moment is suspect, because " + Suspicion.clause(snapshot.suspicions()),
                        "choose an earlier one with --at, or this very one with --at-revision "
                                + snapshot.head().revision());
            }
            return snapshot;
        });
    }

    Ending restore(OpenSnapshot snapshot, RestoreTarget target, RestorePlanner planner) {
        var preflight = new Preflight(settings, target, snapshot, reporter);
        return RestoreMethod.of(preflight.target(), planner).restore(preflight);
    }

    /** Finishes the restore that has its note in a directory. It fetches nothing. */
    public Ending resume(Path work, Predicate<Plan> approves) {
        RestoreProgress note = RestoreProgress.readIn(work)
                .filter(found -> WorkDirectory.isOfUnfinished(found.site(), work))
                .map(found -> found.under(found.supervisor().asItIsNow(host)))
                .orElseThrow(() -> Failure.usage(
                        work + " holds no unfinished restore", "`etcd-snapshot doctor` names one, if there is any"));
        var unfinished = new UnfinishedRestore(note, work);
        if (unfinished.isUndoing()) {
            throw unfinished.failure();
        }
        boolean served = Served.of(note, work) == Served.YES;
        Optional<Supplier<Program>> reset =
                note.kind() == RestoreProgress.Kind.RESET && note.done() < note.steps() && !served
                        ? Optional.of(ServerRestore.resetOf(
                                note,
                                work,
                                settings.node().distribution().restoreTarget(note.options(), host, reporter),
                                settings.token()))
                        : Optional.empty();
        return approves.test(new Plan.Resume(note, work, served, unfinished.liveRevision(reporter)))
                ? executor.resume(note, work, reset)
                : new Ending.NotCarriedOut();
    }

    /** Takes back the restore that has its note in a directory, or goes back to the file that another member has made of its old data. */
    public Ending undo(RestoreRequest request, Predicate<Plan> approves) {
        Path named = host.absolute(request.snapshot().orElseThrow());
        var back = new GoingBack(this, request, approves);
        return Files.isRegularFile(named) ? back.withTheOthers() : back.from(named);
    }
}
