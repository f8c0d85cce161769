package io.etcdsnapshot.restore;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.EtcdVersion;
import io.etcdsnapshot.database.RaftStart;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.KubeadmManifest;
import io.etcdsnapshot.journal.format.Period;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.text.Setting;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A restore that is not yet decided on. Each kind makes its plan, and begins if that is approved. */
final class RestorePlanner {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    private static final String FILE = "file://";

    private final RestoreRequest request;
    private final EtcdDataDir site;
    private final Supervisor supervisor;
    private final RestoreNode target;
    private final ClusterProbe probe;
    private final RestoreExecutor executor;
    private final Predicate<Plan> approves;
    private final String stamp;

    RestorePlanner(
            RestoreRequest request,
            EtcdDataDir site,
            RestoreNode target,
            ClusterProbe probe,
            RestoreExecutor executor,
            Predicate<Plan> approves) {
        this.request = request;
        this.site = site;
        this.supervisor = target.supervisor(request);
        this.target = target;
        this.probe = probe;
        this.executor = executor;
        this.approves = approves;
        if (supervisor instanceof Supervisor.Operator && !request.dryRun()) {
            site.requireStopped();
        }
        this.stamp = Stream.iterate(target.host().clock().instant(), time -> time.plusSeconds(1))
                .map(STAMP::format)
                .filter(time -> Stream.of("before-" + time, "undone-" + time, "prepared-" + time + ".db")
                        .map(site::beside)
                        .noneMatch(Files::exists))
                .findFirst()
                .orElseThrow();
    }

    Ending member(Preflight preflight, ScratchFile snapshot) {
        InitialCluster members = InitialCluster.of(
                preflight.source().members(), target.manifest().flatMap(KubeadmManifest::identity), request.members());
        MemberState present = probe.ask(Optional.of(site));
        Optional<Setting> version = target.version(request.version(), Optional.empty(), present);
        Optional<Path> shared = Optional.of(site.beside("moment-" + stamp + ".db"))
                .filter(_ -> preflight.isMoment() && !members.others().isEmpty());
        Plan.Assessment checked = assess(preflight, present, version, shared.isPresent() ? 1 : 0);
        Plan.Assessment assessment =
                checked.with(Remarks.on(members, preflight.source().members(), checked.present(), site, target));
        Optional<EtcdVersion> unknown = preflight
                .written()
                .filter(EtcdVersion::isTooNew)
                .or(() -> version.flatMap(found -> EtcdVersion.parse(found.value()))
                        .or(preflight::written)
                        .filter(not(EtcdVersion::isKnown)));
        if (unknown.isPresent()) {
            return handOver(assessment, unknown.get(), members, snapshot);
        }
        RaftStart raft = RaftStart.of(
                members.peerUrls(),
                Bump.clusterToken("etcd-snapshot 1", assessment.source().checksum(), assessment.bump()));
        requireNewCluster(raft, assessment);
        RestoreProgress note = note(
                RestoreProgress.Kind.MEMBER,
                Optional.of(assessment),
                commandsFor(members, assessment, shared),
                preflight.keys().noted());
        var plan = new Plan.NewMember(
                assessment.with(
                        shared.<Remark>map(Remark.MomentKept::new).stream().toList()),
                members,
                note);
        return begin(plan, note, Optional.empty(), work -> {
            if (shared.isPresent()) {
                NewData.copy(snapshot, shared.get());
            }
            preflight.keys().prepareIn(work);
            NewData.member(
                    snapshot,
                    assessment.amendment(),
                    raft,
                    members.self(),
                    WorkDirectory.newMember(work),
                    site.access());
            if (site.walDir().isPresent()) {
                Trees.move(WorkDirectory.newMember(work).resolve("wal"), Trees.parent(WorkDirectory.newLog(work)));
            }
        });
    }

    Ending reset(RancherService setup, Preflight preflight, ScratchFile snapshot) {
        MemberState present = probe.ask(Optional.of(site));
        Plan.Assessment assessment = assess(
                        preflight, present, target.version(request.version(), Optional.empty(), present), 1)
                .with(setup.hasUnit() ? List.of() : List.of(new Remark.NoServiceFlags()));
        Program reset = setup.reset(
                WorkDirectory.snapshot(site.work()), target.settings().token().or(preflight.keys()::token));
        List<String> flags = reset.words().stream()
                .filter(word -> word.matches("(?s)--[a-z][-a-z0-9]*(=.*)?"))
                .map(word -> word.split("=", 2)[0])
                .distinct()
                .toList();
        RestoreProgress note = note(
                RestoreProgress.Kind.RESET,
                Optional.of(assessment),
                List.of(),
                preflight.keys().noted());
        return begin(
                new Plan.ClusterReset(assessment, reset.words().getFirst(), flags, note),
                note,
                Optional.of(reset),
                work -> {
                    preflight.keys().prepareIn(work);
                    NewData.snapshot(snapshot, assessment.amendment(), WorkDirectory.snapshot(work));
                });
    }

    Ending rejoin(RancherService setup) {
        target.distribution().requireDataDir();
        Setting url = setup.joinUrl()
                .orElseThrow(() -> Failure.usage(
                        "this server's config names no server: to join, so without its data it would found a new, empty cluster",
                        "add `server: https://RESTORED-SERVER:" + (setup.distro() == Distro.RKE2 ? 9345 : 6443)
                                + "` and the cluster's token to it"));
        requireNotTheRestoredOne();
        RestoreProgress note = note(RestoreProgress.Kind.REJOIN, Optional.empty(), List.of(), List.of());
        return begin(new Plan.Rejoin(url, note), note, Optional.empty(), _ -> {});
    }

    /** Until another server has joined it, it holds the only copy of the restored data. */
    private void requireNotTheRestoredOne() {
        if (site.head(target.reporter())
                .filter(own -> own.members().size() == 1)
                .isEmpty()) {
            return;
        }
        site.lastRestore()
                .filter(kept -> RestoreProgress.readIn(kept)
                        .filter(note -> note.kind() == RestoreProgress.Kind.RESET)
                        .isPresent())
                .ifPresent(kept -> {
                    throw Failure.of(
                            "this is the server that was restored, and no other has joined it yet",
                            "run --rejoin on the others, or first `" + RestoreProgress.undoCommand(kept) + "` here");
                });
    }

    private Ending handOver(
            Plan.Assessment assessment, EtcdVersion version, InitialCluster members, ScratchFile snapshot) {
        Path file = site.beside("prepared-" + stamp + ".db");
        if (!approves.test(new Plan.Handover(assessment, version, file))) {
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
                        site.dataDir(),
                        Optional.of(members),
                        List.of(),
                        assessment.source().checksum(),
                        assessment.bump(),
                        false));
    }

    private Ending begin(
            Plan plan, RestoreProgress note, Optional<Program> reset, RestoreExecutor.Preparation preparation) {
        return approves.test(plan) ? executor.begin(note, preparation, reset::orElseThrow) : new Ending.NotCarriedOut();
    }

    /** @param copies of the snapshot that have yet to be made on the data's disk */
    private Plan.Assessment assess(Preflight preflight, MemberState present, Optional<Setting> version, int copies) {
        long revision = preflight.contents().revision();
        var checks = new ArrayList<>(
                List.of(preflight.version(version), preflight.room(Trees.nearest(Trees.parent(site.work())), copies)));
        preflight.token().ifPresent(checks::add);
        try {
            preflight.secrets().ifPresent(checks::add);
        } catch (Failure e) {
            if (!request.acceptsUnreadableSecrets()) {
                throw e;
            }
            checks.add(Check.notMade(Check.Subject.SECRETS, e.problem()));
        }
        long highest = probe.highestKnown(present);
        long bump = request.bump().orElseGet(() -> Bump.byDefault(revision, highest));
        long after = Bump.revisionAfter(revision, bump);
        List<Remark> remarks = after < highest
                ? List.of(new Remark.LowRevision(after, highest))
                : bump == 0 ? List.of(new Remark.NotBumped()) : List.of();
        return new Plan.Assessment(
                        preflight.source(),
                        preflight.suspicions(),
                        preflight.contents(),
                        present,
                        bump,
                        checks,
                        remarks)
                .with(preflight.passedOver().stream().findFirst().<Remark>map(Remark.NotTheNewest::new).stream()
                        .toList())
                .with(preflight.keys().remarks())
                .with(journalGoesFurther(preflight.source()).stream().toList());
    }

    /** Whoever has named a time or a snapshot has chosen already. */
    private Optional<Remark> journalGoesFurther(Verification.Intact source) {
        return probe.journaledUntil(source.summary().origin())
                .filter(until -> request.wanted().at().isEmpty()
                        && request.snapshot().equals(Optional.of("latest"))
                        && until.isAfter(source.copy().created().plus(Period.EXACT_WITHIN)))
                .map(Remark.JournalGoesFurther::new);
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
                .orElseGet(() -> probe.mostShared(assessment.source()).location());
        Optional<Path> file = Optional.of(location)
                .filter(place -> place.startsWith(FILE))
                .map(place -> Path.of(place.substring(FILE.length())));
        if (file.filter(own -> Trees.real(own).startsWith(site.member())).isPresent()) {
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
                                        request.passOn())
                                .flatMap(List::stream)
                                .toList()),
                        file))
                .toList();
    }

    private RestoreProgress note(
            RestoreProgress.Kind kind,
            Optional<Plan.Assessment> assessment,
            List<MemberCommand> others,
            List<PlaceKeys.KeyFile> keys) {
        return new RestoreProgress(
                kind,
                request.words(),
                assessment.map(known -> known.source().copy().location()).orElse(""),
                assessment.map(Plan.Assessment::revision).orElse(0L),
                assessment.map(Plan.Assessment::bump).orElse(0L),
                stamp,
                site,
                supervisor,
                kind == RestoreProgress.Kind.RESET ? Reset.inodeOf(site.dataDir()) : 0,
                others,
                keys,
                0,
                List.of());
    }
}
