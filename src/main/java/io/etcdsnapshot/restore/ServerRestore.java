package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.distribution.ServerTarget;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Has a k3s or RKE2 server reset its cluster to the snapshot, or join the server that has. */
record ServerRestore(ServerTarget target, RestorePlanner planner) implements RestoreMethod {
    @Override
    public void requireFit() {
        RestoreRequest request = planner.request();
        if (request.walDir().isPresent() || !request.members().equals(InitialCluster.Choice.NONE)) {
            throw Failure.usage(
                    "--member, --single-member, --initial-cluster and --wal-dir do not apply to "
                            + target.server().distro() + ", whose reset makes a cluster of one",
                    "leave them out, or give --distro etcd");
        }
        target.requireReplaceable();
    }

    @Override
    public Ending restore(Preflight preflight) {
        target.requireReplaceable(); // The snapshot's keys may have brought a config.
        Plan.Assessment assessment = planner.assess(preflight, 0)
                .with(
                        target.service().hasUnit()
                                ? List.of()
                                : List.of(
                                        "The service's own flags are unknown, so the reset goes by the config file alone. Put flags such as --node-ip there."));
        Optional<Secret> token = planner.settings().token().or(target.keys()::token);
        Program reset = target.service().reset(WorkDirectory.snapshot(WorkDirectory.of(planner.site())), token);
        List<String> flags = reset.words().stream()
                .filter(word -> word.matches("(?s)--[a-z][-a-z0-9]*(=.*)?"))
                .map(word -> word.split("=", 2)[0])
                .distinct()
                .toList();
        RestoreProgress note =
                planner.note(RestoreProgress.Kind.RESET, Optional.of(assessment), List.of(), target.keys());
        return planner.begin(
                new Plan.ClusterReset(assessment, reset.words().getFirst(), flags, note),
                note,
                Optional.of(reset),
                work -> {
                    WorkDirectory.keep(
                            List.copyOf(target.keys().files().values()),
                            target.keys().token(),
                            work);
                    NewData.snapshot(preflight.file(), assessment.amendment(), WorkDirectory.snapshot(work));
                });
    }

    /** The note holds no secret, so the command is worked out again. */
    @Override
    public Program resetOf(Path work) {
        return target.service()
                .reset(
                        WorkDirectory.snapshot(work),
                        planner.settings()
                                .token()
                                .or(() -> SmallFiles.text(WorkDirectory.token(work))
                                        .map(Secret::new)));
    }

    @Override
    public Ending rejoin() {
        target.server().requireDataDir();
        Setting url = target.service()
                .joinUrl()
                .orElseThrow(() -> Failure.usage(
                        "this server's config names no server: to join, so without its data it would found a new, empty cluster",
                        "add `server: https://RESTORED-SERVER:"
                                + target.service().supervisorPort() + "` and the cluster's token to it"));
        requireNotTheRestoredOne();
        RestoreProgress note = planner.note(RestoreProgress.Kind.REJOIN, Optional.empty(), List.of(), target.keys());
        return planner.begin(new Plan.Rejoin(url, note), note, Optional.empty(), _ -> {});
    }

    /** Until another server has joined it, it holds the only copy of the restored data. */
    private void requireNotTheRestoredOne() {
        if (planner.site()
                .head(planner.probe().reporter())
                .filter(own -> own.members().size() == 1)
                .isEmpty()) {
            return;
        }
        WorkDirectory.ofLastRestore(planner.site())
                .filter(kept -> RestoreProgress.readIn(kept)
                        .filter(note -> note.kind() == RestoreProgress.Kind.RESET)
                        .isPresent())
                .ifPresent(kept -> {
                    throw Failure.of(
                            "this is the server that was restored, and no other has joined it yet",
                            "run --rejoin on the others, or first `" + RestoreProgress.undoCommand(kept) + "` here");
                });
    }
}
