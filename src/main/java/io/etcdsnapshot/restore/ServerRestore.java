package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.RestoreTarget;
import io.etcdsnapshot.distribution.ServerTarget;
import io.etcdsnapshot.etcd.Peers;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Has a k3s or RKE2 server start on the snapshot, by a reset of its etcd or on a new SQLite file, or join the server that has. */
record ServerRestore(ServerTarget target, RestorePlanner planner) implements RestoreMethod {
    @Override
    public void requireFit() {
        RestoreRequest request = planner.request();
        InitialCluster.Choice members = request.members();
        if (request.options().walDir().isPresent()
                || members.member().isPresent()
                || members.initialCluster().isPresent()
                || (members.single() && target.server().distro() == Distro.RKE2)) {
            throw noChoiceOfMembers();
        }
        requireResettable();
    }

    private Failure noChoiceOfMembers() {
        return Failure.usage(
                "--member, --single-member, --initial-cluster and --wal-dir do not apply to "
                        + target.server().distro() + " on etcd, whose reset makes a cluster of one",
                "leave them out, or give --distro etcd");
    }

    private void requireResettable() {
        target.service().requireEmbeddedEtcd();
        target.requireReplaceable();
    }

    @Override
    public Ending restore(Preflight preflight) {
        requireResettable(); // The snapshot's keys may have brought a config.
        DatastoreKind source = preflight.contents().datastore();
        var move = new Plan.Move(
                target.presentDatastore().orElse(source),
                target.datastoreFor(source, planner.undone().isPresent()));
        if (move.to().kind() == DatastoreKind.ETCD
                && planner.request().members().single()) {
            throw noChoiceOfMembers();
        }
        Plan.Assessment checked = planner.assess(preflight, move.to().kind(), false);
        List<Member> peers = oldPeers(checked);
        Plan.Assessment assessment = checked.with(target.keys().remarks())
                .with(planner.undone().isPresent() ? Remarks.onGoingBack(source, move) : List.of())
                .with(planner.refuse(stillRunning(peers, target)));
        var roster = new RestoreProgress.Roster(0, List.of(), checked.present().members(), peers, List.of());
        return switch (move.to().kind()) {
            case ETCD -> byReset(preflight, assessment.with(Remarks.onReset(target)), move, roster);
            case SQLITE -> new SqliteRestore(target, planner).restore(preflight, assessment, move, roster);
        };
    }

    private Ending byReset(
            Preflight preflight, Plan.Assessment assessment, Plan.Move move, RestoreProgress.Roster roster) {
        Optional<Secret> token = preflight.provenToken();
        Program reset = target.service().reset(WorkDirectory.snapshot(WorkDirectory.of(planner.site())), token);
        List<String> flags = reset.words().stream()
                .filter(word -> word.matches("(?s)--[a-z][-a-z0-9]*(=.*)?"))
                .map(word -> word.split("=", 2)[0])
                .distinct()
                .toList();
        RestoreProgress note = planner.note(
                        RestoreProgress.Kind.RESET, Optional.of(assessment), roster, target.keys(), List.of())
                .with(new RestoreProgress.OnSqlite(
                        target.server().data().sqlite().exists(), List.of()));
        return planner.begin(
                new Plan.ClusterReset(
                        assessment,
                        move,
                        reset.words().getFirst(),
                        flags,
                        target.service().stopCommand(),
                        note),
                note,
                Optional.of(reset),
                work -> {
                    WorkDirectory.keep(List.copyOf(target.keys().files().values()), token, work);
                    NewData.snapshot(preflight.file(), assessment.amendment(), WorkDirectory.snapshot(work));
                });
    }

    /** The other members of the cluster that this server leaves. A machine at none of the snapshot's addresses is a stranger to that one. */
    private List<Member> oldPeers(Plan.Assessment assessment) {
        List<Member> stored = assessment.source().members();
        boolean takesAPlace = assessment.present().members().isEmpty()
                && stored.size() > 1
                && stored.stream().anyMatch(Peers::isOnThisMachine);
        return target.othersAmong(takesAPlace ? stored : assessment.present().members());
    }

    /** etcd's ids follow from the peer URL alone, so the old cluster's leader could take the restored member for its own, and crash it. */
    private static Optional<Failure> stillRunning(List<Member> peers, ServerTarget target) {
        return ClusterProbe.stillAnswering(
                peers, "run `sudo " + target.service().stopCommand() + "` on each other server first");
    }

    /** For a restore that was cut short. Its note holds no secret, so the command is worked out again. The other servers may have booted since. */
    static Supplier<Program> resetOf(RestoreProgress note, Path work, RestoreTarget target, Optional<Secret> given) {
        if (!(target instanceof ServerTarget server)) {
            throw Failure.usage("the restore in " + work + " is a k3s or RKE2 server's", "leave --distro out");
        }
        stillRunning(note.roster().toBeStopped(), server).ifPresent(refusal -> {
            throw refusal;
        });
        // The steps before the reset may put the server's config in place.
        return () -> server.reread()
                .service()
                .reset(
                        WorkDirectory.snapshot(work),
                        SmallFiles.text(WorkDirectory.token(work))
                                .map(Secret::new)
                                .or(() -> given));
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
        if (target.configuredToken().isEmpty()) {
            throw Failure.usage(
                    "this server's service has no token, so without its data it would not join, but found a new, empty cluster",
                    "add `token:` to its config, with the content of "
                            + target.server().data().tokenFile() + " on the restored server");
        }
        requireNotTheRestoredOne();
        RestoreProgress note = planner.note(
                RestoreProgress.Kind.REJOIN, Optional.empty(), RestoreProgress.Roster.NONE, target.keys(), List.of());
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
        WorkDirectory.ofFinished(planner.site().dataDir()).stream()
                .findFirst()
                .filter(kept -> RestoreProgress.readIn(kept)
                        .filter(note -> note.kind() == RestoreProgress.Kind.RESET)
                        .isPresent())
                .ifPresent(kept -> {
                    throw Failure.of(
                            "this is the server that was restored, and no other has joined it yet",
                            "run --rejoin on the others, or first `" + RestoreProgress.undoCommand(kept)
                                    + " --bump-revision=0` here");
                });
    }
}
