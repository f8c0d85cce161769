package io.etcdsnapshot.restore;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.backup.Download;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.database.RaftStart;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.KubeadmManifest;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.store.local.StagedFile;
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
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Checks all that it can, shows a plan, and only once that is approved has the {@link Procedure} change anything. */
public final class Restore {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

    private final Settings settings;
    private final Target target;
    private final Download download;
    private final Witnesses witnesses;
    private final Procedure procedure;
    private final Host host;
    private final Reporter reporter;

    public Restore(
            Settings settings,
            Download download,
            Witnesses witnesses,
            Procedure procedure,
            Host host,
            Reporter reporter) {
        this.settings = settings;
        this.target = new Target(settings, host, reporter);
        this.download = download;
        this.witnesses = witnesses;
        this.procedure = procedure;
        this.host = host;
        this.reporter = reporter;
    }

    public Ending run(RestoreRequest request, Predicate<Plan> approves) {
        requireFlagsFit(request);
        Site site = target.site(request.walDir())
                .orElseThrow(() -> Failure.usage(
                        "nothing tells where etcd keeps its data on this machine",
                        "give etcd's --data-dir, or install k3s, RKE2 or kubeadm's manifests first"));
        Path work = site.work();
        Optional<Note> unfinished = Note.readIn(work);
        if (unfinished.isPresent()) {
            return resume(unfinished.get(), work, request, approves);
        }
        Optional<ServerSetup> setup = target.setup(request.service(), !request.noService());
        setup.ifPresent(ServerSetup::requireUsualPlaces);
        if (setup.isEmpty()) {
            site.requireSwappable();
            site.requireLogIsKnown();
        }
        var job = new Job(request, site, target.supervisor(request), approves);
        if (job.supervisor instanceof Supervisor.Operator && !request.dryRun()) {
            site.requireStopped();
        }
        if (request.snapshot().isEmpty()) {
            return job.rejoin(setup.orElseThrow());
        }
        try (Download.Staged snapshot = download.stage(
                request.snapshot().get(), request.wanted().forRestore(), Trees.nearest(Trees.parent(work)))) {
            if (!snapshot.result().unlisted().isEmpty()) {
                Failure unlisted = snapshot.result().unlisted().getFirst();
                throw Failure.of(
                        "a store that may hold a newer snapshot cannot be listed: " + unlisted.problem(),
                        "name the snapshot, or choose a store with --store",
                        unlisted);
            }
            var preflight = new Preflight(settings, setup, snapshot, reporter);
            return setup.isPresent()
                    ? job.reset(setup.get(), preflight, snapshot.file())
                    : job.member(preflight, snapshot.file());
        }
    }

    /** @param work a restore's directory, finished or not */
    public Ending undo(Path work, Predicate<Plan> approves) {
        Note note = Note.readIn(work)
                .orElseThrow(() -> Failure.usage(
                        work + " holds no restore that could be undone",
                        "name the directory from the last line of that restore"));
        Path unfinished = note.site().work();
        if (Files.exists(Note.fileIn(unfinished)) && !Trees.real(unfinished).equals(Trees.real(work))) {
            throw Failure.of(
                    "a later restore is unfinished",
                    "undo that first: `etcd-snapshot restore --undo " + Text.shellWord(unfinished.toString()) + "`");
        } else if (!Trees.real(Trees.parent(work)).equals(Trees.real(Trees.parent(unfinished)))) {
            throw Failure.of(
                    work + " belongs to the data directory " + note.site().dataDir(), "move it back to " + note.kept());
        } else if (note.supervisor() instanceof Supervisor.Operator && note.kind() == Note.Kind.MEMBER) {
            note.site().requireStopped();
        }
        return approves.test(new Plan.Undo(note, work)) ? procedure.undo(note, work) : new Ending.NotCarriedOut();
    }

    private Ending resume(Note note, Path work, RestoreRequest request, Predicate<Plan> approves) {
        if (!note.request().equals(request.words())) {
            throw Failure.of(
                    "an earlier restore was cut short, and asked for something else: `restore " + note.request() + "`",
                    "run that again to finish it, or `etcd-snapshot restore --undo " + Text.shellWord(work.toString())
                            + "`");
        }
        // The note holds no secret, so the reset's command is worked out again.
        Supplier<Program> reset = () -> target.setup(request.service(), !request.noService())
                .orElseThrow()
                .reset(Work.snapshot(work), settings.token());
        return approves.test(new Plan.Resume(note, work))
                ? procedure.resume(note, work, reset)
                : new Ending.NotCarriedOut();
    }

    private void requireFlagsFit(RestoreRequest request) {
        Distro distro = settings.node().distro();
        if (distro.isRancher()
                && (request.walDir().isPresent() || !request.members().equals(Roster.Choice.NONE))) {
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

    /** A restore that is not yet decided on. */
    private final class Job {
        private final RestoreRequest request;
        private final Site site;
        private final Supervisor supervisor;
        private final Predicate<Plan> approves;
        private final String stamp;

        Job(RestoreRequest request, Site site, Supervisor supervisor, Predicate<Plan> approves) {
            this.request = request;
            this.site = site;
            this.supervisor = supervisor;
            this.approves = approves;
            this.stamp = Stream.iterate(host.clock().instant(), time -> time.plusSeconds(1))
                    .map(STAMP::format)
                    .filter(time -> Stream.of("before-" + time, "undone-" + time, "prepared-" + time + ".db")
                            .map(site::beside)
                            .noneMatch(Files::exists))
                    .findFirst()
                    .orElseThrow();
        }

        Ending member(Preflight preflight, StagedFile snapshot) {
            Roster members = Roster.of(
                    preflight.contents().members(),
                    target.manifest().flatMap(KubeadmManifest::identity),
                    request.members());
            Present present = witnesses.ask(Optional.of(site));
            Optional<Setting> version = target.version(request.version(), Optional.empty(), present);
            Plan.Assessment checked = assess(preflight, present, version, 0);
            Plan.Assessment assessment = checked.with(remarksOn(members, checked));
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
            Note note = note(Note.Kind.MEMBER, Optional.of(assessment), commandsFor(members.others(), assessment));
            return begin(new Plan.NewMember(assessment, members, note), note, Optional.empty(), work -> {
                NewData.member(
                        snapshot, assessment.amendment(), raft, members.self(), Work.newMember(work), site.access());
                if (site.walDir().isPresent()) {
                    Trees.move(Work.newMember(work).resolve("wal"), Trees.parent(Work.newLog(work)));
                }
            });
        }

        Ending reset(ServerSetup setup, Preflight preflight, StagedFile snapshot) {
            Present present = witnesses.ask(Optional.of(site));
            Plan.Assessment assessment = assess(
                            preflight, present, target.version(request.version(), Optional.empty(), present), 1)
                    .with(setup.hasUnit() ? List.of() : List.of(new Remark.NoServiceFlags()));
            Program reset = setup.reset(Work.snapshot(site.work()), settings.token());
            List<String> flags = reset.words().stream()
                    .filter(word -> word.matches("(?s)--[a-z][-a-z0-9]*(=.*)?"))
                    .map(word -> word.split("=", 2)[0])
                    .distinct()
                    .toList();
            Note note = note(Note.Kind.RESET, Optional.of(assessment), List.of());
            return begin(
                    new Plan.ClusterReset(assessment, reset.words().getFirst(), flags, note),
                    note,
                    Optional.of(reset),
                    work -> NewData.snapshot(snapshot, assessment.amendment(), Work.snapshot(work)));
        }

        Ending rejoin(ServerSetup setup) {
            target.distribution().requireDataDir();
            Setting url = setup.joinUrl()
                    .orElseThrow(() -> Failure.usage(
                            "this server's config names no server: to join, so without its data it would found a new, empty cluster",
                            "add `server: https://RESTORED-SERVER:" + (setup.distro() == Distro.RKE2 ? 9345 : 6443)
                                    + "` and the cluster's token to it"));
            Note note = note(Note.Kind.REJOIN, Optional.empty(), List.of());
            return begin(new Plan.Rejoin(url, note), note, Optional.empty(), _ -> {});
        }

        private Ending handOver(Plan.Assessment assessment, EtcdVersion version, Roster members, StagedFile snapshot) {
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
                            assessment.source().checksum(),
                            assessment.bump(),
                            false));
        }

        private Ending begin(Plan plan, Note note, Optional<Program> reset, Procedure.Preparation preparation) {
            return approves.test(plan)
                    ? procedure.begin(note, preparation, reset::orElseThrow)
                    : new Ending.NotCarriedOut();
        }

        /** @param copies of the snapshot that have yet to be made on the data's disk */
        private Plan.Assessment assess(Preflight preflight, Present present, Optional<Setting> version, int copies) {
            long revision = preflight.contents().revision();
            var checks = new ArrayList<>(List.of(
                    preflight.version(version), preflight.room(Trees.nearest(Trees.parent(site.work())), copies)));
            preflight.token().ifPresent(checks::add);
            try {
                preflight.secrets().ifPresent(checks::add);
            } catch (Failure e) {
                if (!request.acceptsUnreadableSecrets()) {
                    throw e;
                }
                checks.add(Check.notMade(Check.Subject.SECRETS, e.problem()));
            }
            long bump = request.bump().orElseGet(() -> Bump.byDefault(revision, present.highestKnown()));
            long after = Bump.revisionAfter(revision, bump);
            List<Remark> remarks = after < present.highestKnown()
                    ? List.of(new Remark.LowRevision(after, present.highestKnown()))
                    : List.of();
            return new Plan.Assessment(preflight.source(), preflight.contents(), present, bump, checks, remarks);
        }

        private List<Remark> remarksOn(Roster members, Plan.Assessment assessment) {
            var remarks = new ArrayList<Remark>();
            List<String> leftOut = Stream.concat(
                            assessment.contents().members().stream(), assessment.present().members().stream())
                    .map(Contents.Member::name)
                    .filter(name -> !name.isEmpty() && !members.peerUrls().containsKey(name))
                    .distinct()
                    .toList();
            if (!leftOut.isEmpty()) {
                remarks.add(new Remark.LeftOut(leftOut));
            }
            members.peerUrls().values().stream()
                    .flatMap(List::stream)
                    .filter(url -> url.contains("//localhost:"))
                    .limit(1)
                    .forEach(url -> remarks.add(new Remark.LocalPeerUrl(url)));
            if (Files.notExists(site.dataDir()) && target.pod().isEmpty()) {
                remarks.add(new Remark.NoOldOwner(site.dataDir()));
            }
            target.manifest()
                    .filter(_ -> target.pod().isEmpty())
                    .flatMap(KubeadmManifest::dataDir)
                    .map(Remark.NotThePodsData::new)
                    .ifPresent(remarks::add);
            return remarks;
        }

        /** Under the same id, the members that have gone on and those that are set back would take each other for one cluster. */
        private void requireNewCluster(RaftStart raft, Plan.Assessment assessment) {
            Set<Long> ids = raft.members().stream().map(Contents.Member::id).collect(toSet());
            Present present = assessment.present();
            if (ids.size() > 1
                    && present.revision().orElse(0) > assessment.revision()
                    && present.members().stream().anyMatch(member -> ids.contains(member.id()))) {
                throw Failure.of(
                        "this member has been restored from the same snapshot with the same bump before, and has taken writes since",
                        "to restore again, leave --bump-revision out here, and run the command that is then printed on each other member");
            }
        }

        private List<MemberCommand> commandsFor(List<String> members, Plan.Assessment assessment) {
            String snapshot = assessment.source().copy().location().replaceFirst("^file://", "");
            return members.stream()
                    .map(member -> new MemberCommand(
                            member,
                            Text.shellCommand(Stream.concat(
                                            Stream.of(
                                                    "sudo",
                                                    "etcd-snapshot",
                                                    "restore",
                                                    snapshot,
                                                    "--member=" + member,
                                                    "--bump-revision=" + assessment.bump()),
                                            request.passOn().stream())
                                    .toList())))
                    .toList();
        }

        private Note note(Note.Kind kind, Optional<Plan.Assessment> assessment, List<MemberCommand> others) {
            try {
                return new Note(
                        kind,
                        request.words(),
                        assessment
                                .map(known -> known.source().copy().location())
                                .orElse(""),
                        assessment.map(Plan.Assessment::revision).orElse(0L),
                        assessment.map(Plan.Assessment::bump).orElse(0L),
                        stamp,
                        site,
                        supervisor,
                        kind == Note.Kind.RESET ? Reset.inodeOf(site.dataDir()) : 0,
                        others,
                        0);
            } catch (IOException e) {
                throw Failure.cannot("read", site.dataDir(), e);
            }
        }
    }
}
