package io.etcdsnapshot.cli.output;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.restore.MemberState;
import io.etcdsnapshot.restore.PlaceKeys;
import io.etcdsnapshot.restore.Plan;
import io.etcdsnapshot.restore.Remark;
import io.etcdsnapshot.restore.RestoreProgress;
import io.etcdsnapshot.restore.StaticPods;
import io.etcdsnapshot.restore.Supervisor;
import io.etcdsnapshot.restore.SystemdUnit;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A restore's plan, for someone who has to decide on it. */
public final class PlanText {
    private static final String UNTRIED =
            "This path has run only against a stand-in program, and has not run on a real k3s or RKE2 server.";

    private final List<String> lines = new ArrayList<>();
    private final Clock clock;

    private PlanText(Clock clock) {
        this.clock = clock;
    }

    public static List<String> of(Plan plan, Clock clock) {
        var text = new PlanText(clock);
        text.add(plan);
        return text.lines.stream().map(Text::printable).toList();
    }

    private void add(Plan plan) {
        switch (plan) {
            case Plan.NewMember(var assessment, var members, var note) -> {
                assessment(assessment);
                field(
                        "Members",
                        members.peerUrls().entrySet().stream()
                                .map(member -> member.getKey() + " at " + String.join(",", member.getValue())
                                        + (member.getKey().equals(members.self()) ? " (this node)" : ""))
                                .toList());
                var steps = new ArrayList<String>();
                if (Files.exists(note.site().member())) {
                    steps.add("Move " + note.site().member() + " to " + note.kept() + ".");
                }
                note.site()
                        .walDir()
                        .ifPresent(
                                wal -> steps.add("Move any old log out of " + wal + ", and write the new one there."));
                steps.add("Put the restored data in " + note.site().member() + ".");
                steps(note, steps);
                remarks(assessment);
                if (!note.others().isEmpty()) {
                    lines.add(
                            "The cluster takes writes again once "
                                    + (members.peerUrls().size() / 2 + 1)
                                    + " of its members have been restored. Restore them all, since any other that runs goes on as the old cluster.");
                }
            }
            case Plan.ClusterReset(var assessment, var program, var flags, var note) -> {
                assessment(assessment);
                field("Members", List.of("this server alone, until the others have rejoined"));
                steps(
                        note,
                        List.of(
                                "Copy the server's certificates and token to " + note.kept() + ".",
                                "Run " + program + " server with " + String.join(" ", flags)
                                        + ". It keeps the old data as "
                                        + note.site().dataDir() + "-old-TIME."));
                remarks(assessment);
                lines.add("Stop every other server first, or they go on as the old cluster.");
                lines.add(UNTRIED);
            }
            case Plan.Handover(var assessment, var version, var file) -> {
                assessment(assessment);
                field(
                        "Steps",
                        List.of(
                                "1. Write the prepared snapshot to " + file + ".",
                                "2. Print the etcdutl command, since this release cannot write a data directory for etcd "
                                        + version + "."));
                remarks(assessment);
            }
            case Plan.Rejoin(var url, var note) -> {
                field(
                        "Joins",
                        List.of(url.value().replaceFirst("//.*@", "//") + " (" + url.origin()
                                + "), which must have been restored and be running"));
                field(
                        "Lost",
                        List.of(
                                "this server's copy of etcd's data, which it gets anew from the cluster; its snapshots stay"));
                steps(note, List.of("Move " + note.site().dataDir() + " to " + note.kept() + "."));
                lines.add(UNTRIED);
            }
            case Plan.Resume(var note, var work) -> {
                lines.add("This restore was begun at " + note.stamp()
                        + ", and cut short. It is finished with the snapshot as it was then, from " + work + ".");
                if (note.kind() != RestoreProgress.Kind.REJOIN) {
                    field("Snapshot", List.of(note.snapshot()));
                    field("Revision", List.of(Long.toString(note.revision())));
                }
                steps(note, List.of("Take the steps that are left."));
            }
            case Plan.Undo(var note, var work) -> {
                field("Undoes", List.of("`restore " + note.request() + "` of " + note.stamp() + ", noted in " + work));
                field("Lost", List.of("every change since that restore, though its data is kept"));
                steps(
                        note,
                        List.of("Move the restored data out of " + note.site().dataDir() + ", and the old data back."));
            }
        }
    }

    private void assessment(Plan.Assessment assessment) {
        Contents contents = assessment.contents();
        Copy copy = assessment.source().copy();
        String time = Console.timestamp(copy.created(), clock.getZone());
        Duration age = Duration.between(copy.created(), clock.instant());
        String ago = age.isNegative() ? "in the future" : Text.duration(age.truncatedTo(ChronoUnit.SECONDS)) + " ago";
        boolean dated = copy.name().time().isPresent();
        field(
                "Snapshot",
                List.of(copy.location()
                        + (assessment.suspicions().isEmpty()
                                ? ""
                                : " (SUSPECT: " + Suspicion.clause(assessment.suspicions()) + ")")));
        field("Taken", List.of(dated ? time + ", " + ago : "unknown; the file was written at " + time + ", " + ago));
        field(
                "Holds",
                List.of(Text.count(contents.keys(), "key") + " at revision " + contents.revision()
                        + (contents.clusterId().isEmpty() ? "" : ", of cluster " + contents.clusterId())));
        field("Lost", List.of("every change since it was taken" + lost(contents.revision(), assessment.present())));
        field(
                "Revision",
                List.of(
                        assessment.bump() == 0
                                ? contents.revision() + ", not raised"
                                : assessment.revision() + ", raised by " + assessment.bump()
                                        + " so that watchers list again"));
        if (!contents.alarms().isEmpty()) {
            field(
                    "Alarms",
                    List.of(contents.alarms().stream().map(Alarm::name).sorted().collect(joining(" and "))
                            + " will be cleared"));
        }
        field(
                "Checked",
                Stream.concat(
                                Stream.of(
                                        assessment.source().pageReport() instanceof PageReport.Sound
                                                ? "copy: its checksum and its pages hold"
                                                : "copy: its checksum holds"),
                                checks(assessment, true).stream())
                        .toList());
        field("Unchecked", checks(assessment, false));
    }

    private static String lost(long revision, MemberState present) {
        if (present.revision().isEmpty()) {
            return "";
        }
        long now = present.revision().getAsLong();
        return "; this member is at revision " + now + (now > revision ? ", " + (now - revision) + " ahead" : "");
    }

    private static List<String> checks(Plan.Assessment assessment, boolean made) {
        return assessment.checks().stream()
                .filter(check -> check.made() == made)
                .map(check -> check.subject().word() + ": " + check.detail())
                .toList();
    }

    private void steps(RestoreProgress note, List<String> changes) {
        var steps = new ArrayList<String>();
        note.keys().stream()
                .map(PlaceKeys.KeyFile::path)
                .collect(groupingBy(Trees::parent, TreeMap::new, Collectors.toList()))
                .forEach((directory, files) -> steps.add(
                        "Write " + (files.size() == 1 ? files.getFirst() : files.size() + " files in " + directory)
                                + " from the snapshot's keys."));
        steps.addAll(changes);
        switch (note.supervisor()) {
            case Supervisor.Operator _ -> {
                if (note.site().isInUse()) {
                    steps.addFirst("Refuse to go on, because etcd is running. Stop it first.");
                }
                steps.add("Leave it to you to start the service.");
            }
            case StaticPods pods -> {
                steps.addFirst("Move the control plane's manifests to "
                        + pods.manifests().aside() + ", and wait for etcd to stop.");
                steps.add("Move the manifests back.");
            }
            case SystemdUnit unit -> {
                steps.addFirst("Stop " + unit.name() + (unit.etcdOutlivesIt() ? ", and its etcd pod." : "."));
                steps.add("Start " + unit.name() + ".");
            }
        }
        field(
                "Steps",
                IntStream.range(0, steps.size())
                        .mapToObj(i -> (i + 1) + ". " + steps.get(i))
                        .toList());
    }

    private void remarks(Plan.Assessment assessment) {
        field("Beware", assessment.remarks().stream().map(PlanText::of).toList());
    }

    private static String of(Remark remark) {
        return switch (remark) {
            case Remark.LowRevision(long revision, long known) ->
                "The revision goes back from " + known + " to " + revision
                        + ", so restart every client of etcd, or they will miss changes.";
            case Remark.LeftOut(var members) ->
                "Left out of the new cluster: " + String.join(", ", members)
                        + ". Stop each, and add it later as a new member, with no data.";
            case Remark.Nameless(var members) ->
                "The snapshot has only an address for " + String.join(", ", members)
                        + ", as is usual for members that joined later. If one of them never ran, list the real members with --initial-cluster.";
            case Remark.LocalPeerUrl(var url) ->
                "No other machine can join a member at " + url + ". --initial-cluster gives it another address.";
            case Remark.NoData(var directory) ->
                "There is no etcd data in " + directory + " now. Make sure that it is the directory which etcd uses.";
            case Remark.LittleRoom(var directory, long free) ->
                "Only " + Text.bytes(free) + " is free in " + directory
                        + ", and etcd's log takes 128 MB. Make room before you start it.";
            case Remark.LogMoves(var from, var to) ->
                "etcd has kept its log in " + from + " so far. From now on it must run with --wal-dir " + to + ".";
            case Remark.JournalGoesFurther(var until) ->
                "The journal goes on to " + until.truncatedTo(ChronoUnit.SECONDS)
                        + ". `restore latest --at now` would lose less, and --at TIME stops before a mistake.";
            case Remark.NotTheNewest(var newer) ->
                "This is the last good state, and not the newest. " + newer.sentence();
            case Remark.MomentKept(var file) ->
                "The moment will also be written to " + file
                        + ". Copy that to the other members, and remove it when they are restored, since it holds every Secret.";
            case Remark.NotBumped() ->
                "The revision is not raised, so restart every client of etcd, or they may miss changes.";
            case Remark.NoOldOwner(var directory) ->
                directory + " is new, and will belong to you. If etcd runs as another user, give it to that user.";
            case Remark.NoServiceFlags() ->
                "The service's own flags are unknown, so the reset goes by the config file alone. Put flags such as --node-ip there.";
            case Remark.ConfigOfOldNode() ->
                "The config is that of the node which took the snapshot. If it names addresses that this machine lacks, write a config of your own first; `download --keys` unpacks the old one.";
            case Remark.ConfigNotUsed(var own) ->
                "The config that was stored with the snapshot is not used, since " + own
                        + " is there already or cannot be written. `download --keys` unpacks it.";
            case Remark.PkiOfOldNode(var directory) ->
                "The certificates in " + directory
                        + " will be those of the node which took the snapshot. If this machine has another name or address, have kubeadm make the API server's and etcd's anew.";
            case Remark.OtherPki(var directory) ->
                "The CA in " + directory
                        + " is not the snapshot's, so the cluster's other nodes and its service accounts will not work with it. `download --keys` unpacks the snapshot's.";
            case Remark.KeysOfAnother(var distro) ->
                "The snapshot came with keys of " + distro + ", which are put in place only under --distro " + distro
                        + ". `download --keys` unpacks them.";
            case Remark.NotThePodsData(var directory) ->
                "This node's etcd pod uses " + directory + ", so it is left as it is.";
        };
    }

    private void field(String label, List<String> values) {
        for (int i = 0; i < values.size(); i++) {
            lines.add(String.format(Locale.ROOT, "%-11s%s", i == 0 ? label : "", values.get(i)));
        }
    }
}
