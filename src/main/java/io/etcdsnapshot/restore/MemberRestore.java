package io.etcdsnapshot.restore;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.EtcdVersion;
import io.etcdsnapshot.database.RaftStart;
import io.etcdsnapshot.distribution.EtcdDataDir;
import io.etcdsnapshot.distribution.KeyPlacement;
import io.etcdsnapshot.distribution.MemberTarget;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Writes a member's data directory itself, as on kubeadm and for a plain etcd. */
record MemberRestore(MemberTarget target, RestorePlanner planner) implements RestoreMethod {
    private static final String FILE = "file://";

    @Override
    public void requireFit() {
        if (planner.request().options().service().isPresent()
                || planner.request().snapshot().isEmpty()) {
            throw onlyForServers();
        }
        target.requireReplaceable();
        planner.site().requireLogIsKnown();
    }

    @Override
    public Ending rejoin() {
        throw onlyForServers();
    }

    private static Failure onlyForServers() {
        return Failure.usage(
                "--rejoin and --service apply only to k3s and RKE2", "restore the same snapshot on every member");
    }

    @Override
    public Ending restore(Preflight preflight) {
        EtcdDataDir site = planner.site();
        List<Member> stored = preflight.source().members();
        InitialCluster.Choice choice = planner.request().members();
        // kubeadm waits for a quorum, so a lost node comes back alone, unless it is given the others or another
        // member's command.
        boolean isAlone = choice.single()
                || (choice.initialCluster().isEmpty()
                        && (choice.member().isEmpty()
                                || planner.request().bump().isEmpty()));
        Optional<MemberTarget.Founding> founding = target.founding(() -> lostCluster(preflight, choice, isAlone));
        KeyPlacement keys = founding.map(MemberTarget.Founding::keys).orElse(target.keys());
        InitialCluster members = founding.filter(_ -> isAlone)
                .map(alone -> InitialCluster.alone(alone.identity()))
                .orElseGet(() -> InitialCluster.of(
                        stored, founding.map(MemberTarget.Founding::identity).or(target::identity), choice));
        Optional<Path> shared = Optional.of(RestoreProgress.sharedFile(site, planner.stamp()))
                .filter(_ -> preflight.isBuilt() && !members.others().isEmpty());
        Plan.Assessment checked = planner.assess(preflight, DatastoreKind.ETCD, shared.isPresent());
        Plan.Assessment assessment = checked.with(Remarks.onMembers(members, stored, checked.present()))
                .with(planner.refuse(leftOutAndRunning(members, checked)))
                .with(keys.remarks())
                .with(Remarks.onPlaces(site, target, founding.isPresent()));
        Optional<EtcdVersion> unknown = preflight
                .written()
                .filter(EtcdVersion::isTooNew)
                .or(() -> assessment.etcdHere().or(preflight::written).filter(not(EtcdVersion::isKnown)));
        if (unknown.isPresent()) {
            return handOver(assessment, unknown.get(), members, preflight.file());
        }

        RaftStart raft = RaftStart.of(
                members.peerUrls(),
                Bump.clusterToken("etcd-snapshot 1", assessment.source().checksum(), assessment.bump()));
        requireNewCluster(raft, assessment);
        RestoreProgress note = planner.note(
                RestoreProgress.Kind.MEMBER,
                Optional.of(assessment),
                new RestoreProgress.Roster(
                        raft.clusterId(),
                        raft.members(),
                        assessment.present().members(),
                        List.of(),
                        commandsFor(members, assessment, shared)),
                keys,
                founding.map(MemberTarget.Founding::leftToDo)
                        .orElseGet(() -> target.onAddressesThatAreGone(
                                stored, members.peerUrls().values(), preflight::setup)));
        List<String> onShared = shared.stream()
                .map(
                        file -> "This state will also be written to " + file
                                + ". Copy that to the other members, and remove it when they are restored, since it holds every Secret.")
                .toList();
        return planner.begin(
                new Plan.NewMember(assessment.with(onShared), members, note), note, Optional.empty(), work -> {
                    if (shared.isPresent()) {
                        NewData.copy(preflight.file(), shared.get());
                    }
                    WorkDirectory.keep(List.copyOf(keys.files().values()), Optional.empty(), work);
                    NewData.member(
                            preflight.file(),
                            assessment.amendment(),
                            raft,
                            members.self(),
                            WorkDirectory.newMember(work),
                            site.access());
                    if (site.walDir().isPresent()) {
                        Trees.move(
                                WorkDirectory.newMember(work).resolve("wal"), Trees.parent(WorkDirectory.newLog(work)));
                    }
                });
    }

    /** They would go on as a second cluster, at the address that the workers use. Elsewhere the operator stops etcd. */
    private Optional<Failure> leftOutAndRunning(InitialCluster members, Plan.Assessment assessment) {
        return ClusterProbe.stillAnswering(
                assessment.present().members().stream()
                        .filter(member -> planner.supervisor().startsEtcd() && members.lacks(member))
                        .toList(),
                "restore it too, or shut its node down first");
    }

    private static MemberTarget.LostCluster lostCluster(
            Preflight preflight, InitialCluster.Choice choice, boolean isAlone) {
        List<Member> stored = preflight.source().members();
        return new MemberTarget.LostCluster(
                stored,
                choice.among(stored),
                choice.initialCluster().isPresent(),
                choice.member(),
                isAlone,
                stored.stream()
                        .filter(member -> Long.toHexString(member.id())
                                .equals(preflight.source().summary().member()))
                        .map(InitialCluster::nameOf)
                        .findFirst(),
                preflight.setup());
    }

    private Ending handOver(
            Plan.Assessment assessment, EtcdVersion version, InitialCluster members, ScratchFile snapshot) {
        Path file = planner.site().beside("prepared-" + planner.stamp() + ".db");
        if (!planner.approves().test(new Plan.Handover(assessment, version, file))) {
            return new Ending.NotCarriedOut();
        }
        try {
            Files.createDirectories(Trees.parent(file));
            NewData.snapshot(snapshot, assessment.amendment(), file);
        } catch (IOException e) {
            throw Failure.cannot("write", file, e);
        }
        return new Ending.Prepared(
                file,
                ByHand.NewDataDir.of(
                        file,
                        planner.site().dataDir(),
                        Optional.of(members),
                        List.of(),
                        assessment.source().checksum(),
                        assessment.bump(),
                        false));
    }

    /** Under the same id, the members that have gone on and those that are set back would take each other for one cluster. */
    private void requireNewCluster(RaftStart raft, Plan.Assessment assessment) {
        Set<Long> ids = raft.members().stream().map(Member::id).collect(toSet());
        MemberState present = assessment.present();
        if (ids.size() > 1
                && present.revision().orElse(0) > assessment.revision()
                && present.members().stream().anyMatch(member -> ids.contains(member.id()))) {
            throw Failure.of(
                    "this member has been restored from the same snapshot with the same bump before, and has taken writes since",
                    "to restore again, leave --bump-revision out here, and run the command that is then printed on each other member");
        }
    }

    /** @param shared the file that a moment is written to */
    private List<MemberCommand> commandsFor(InitialCluster members, Plan.Assessment assessment, Optional<Path> shared) {
        if (members.others().isEmpty()) {
            return List.of();
        }
        String location = shared.map(file -> FILE + file)
                .orElseGet(() -> planner.probe().mostShared(assessment.source()).location());
        Optional<Path> file = Optional.of(location)
                .filter(place -> place.startsWith(FILE))
                .map(place -> Path.of(place.substring(FILE.length())));
        if (file.filter(own -> Trees.real(own).startsWith(planner.site().member()))
                .isPresent()) {
            throw Failure.usage(
                    file.get() + " would be replaced by this restore, and the other members need it too",
                    "make a snapshot of it with `etcd-snapshot download`, and restore that");
        }
        String snapshot = file.map(Path::toString).orElse(location);
        // A copy of the file has no summary beside it, so its pages alone would name the members.
        List<String> roster = members.isNamedBy(assessment.contents().members())
                ? List.of()
                : List.of("--initial-cluster=" + members.initialCluster());
        return members.others().stream()
                .map(member -> new MemberCommand(
                        member,
                        Text.shellCommand(Stream.of(
                                        List.of("sudo", "etcd-snapshot", "restore", snapshot),
                                        List.of("--member=" + member, "--bump-revision=" + assessment.bump()),
                                        roster,
                                        planner.request().passOn())
                                .flatMap(List::stream)
                                .toList()),
                        file))
                .toList();
    }
}
