package io.etcdsnapshot.cli.output;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.StaticPods;
import io.etcdsnapshot.distribution.Supervisor;
import io.etcdsnapshot.distribution.SystemdUnit;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.restore.MemberState;
import io.etcdsnapshot.restore.PlaceKeys;
import io.etcdsnapshot.restore.Plan;
import io.etcdsnapshot.restore.RestoreProgress;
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
import java.util.Optional;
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
                assessment(assessment, note.goesBack());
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
                field("Beware", assessment.remarks());
                if (note.supervisor() instanceof StaticPods) {
                    lines.add(
                            "First stop the kubelet on each worker node, or it may start pods with the Secrets that it has cached. Its pods run on: sudo systemctl stop kubelet");
                }
                if (!note.roster().others().isEmpty()) {
                    lines.add(
                            "The cluster takes writes again once "
                                    + (members.peerUrls().size() / 2 + 1)
                                    + " of its members have been restored. Restore them all, since any other that runs goes on as the old cluster.");
                }
            }
            case Plan.NewSqlite sqlite -> newSqlite(sqlite);
            case Plan.ClusterReset(var assessment, var move, var program, var flags, var stopCommand, var note) -> {
                assessment(assessment, note.goesBack());
                if (note.distro().equals(Optional.of(Distro.K3S))) {
                    datastore(move);
                }
                field("Members", List.of("this server alone, until the others have rejoined"));
                List<String> steps = keeping(note);
                steps.add("Run " + program + " server with " + String.join(" ", flags) + ". It keeps the old data as "
                        + note.site().dataDir() + "-old-TIME.");
                steps(note, steps);
                field("Beware", assessment.remarks());
                lines.add("Every other server must stay stopped until it rejoins: sudo " + stopCommand);
                lines.add(UNTRIED);
            }
            case Plan.Handover(var assessment, var version, var file) -> {
                assessment(assessment, false);
                field(
                        "Steps",
                        List.of(
                                "1. Write the prepared snapshot to " + file + ".",
                                "2. Print the etcdutl command, since this release cannot write a data directory for etcd "
                                        + version + "."));
                field("Beware", assessment.remarks());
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
            case Plan.Resume(var note, var _, boolean served, var _)
            when served ->
                lines.add("This restore was begun at " + note.began()
                        + ", and etcd has served its data since. That data stays as it is, and the node is checked.");
            case Plan.Resume(var note, var work, var _, var live) -> {
                lines.add("This restore was begun at " + note.began()
                        + ", and cut short. It is finished with the snapshot as it was then, from " + work + ".");
                if (note.kind() != RestoreProgress.Kind.REJOIN) {
                    field("Snapshot", List.of(note.snapshot()));
                    field("Revision", List.of(Long.toString(note.revision())));
                    field(
                            "Lost",
                            List.of("every change since it was taken"
                                    + (live.isPresent() && live.getAsLong() != note.revision()
                                            ? "; the data that is here now, at revision " + live.getAsLong()
                                                    + ", is set aside"
                                            : "")));
                }
                steps(note, List.of("Take the steps that are left."));
            }
            case Plan.Undo(var note, var work, boolean served) -> {
                field("Undoes", List.of("`restore " + note.request() + "` of " + note.began() + ", noted in " + work));
                field(
                        "Lost",
                        List.of(
                                served
                                        ? "every change since that restore, though its data is kept"
                                        : "nothing, since the restored data has not been served"));
                steps(
                        note,
                        List.of("Move the restored data out of " + note.destination() + ", and the old data back."));
                if (note.kind() == RestoreProgress.Kind.RESET && note.onSqlite().hadFile()) {
                    field(
                            "Beware",
                            List.of(
                                    "First take cluster-init out of the server's config, or k3s moves the old data to etcd by itself, and its revisions begin again."));
                }
                if (served) {
                    field(
                            "Beware",
                            List.of(
                                    "The revision goes back, so restart every client of etcd and every kubelet, or they will miss changes."));
                }
            }
        }
    }

    private void newSqlite(Plan.NewSqlite plan) {
        RestoreProgress note = plan.note();
        assessment(plan.assessment(), note.goesBack());
        datastore(plan.move());
        List<String> steps = keeping(note);
        if (Files.exists(note.site().member())) {
            steps.add("Move " + note.site().dataDir() + " there too.");
        }
        steps.add("Put the restored data in " + note.sqlite() + ".");
        if (!plan.inTheWay().isEmpty()) {
            steps.add("Take away "
                    + plan.inTheWay().stream()
                            .map(file -> note.server().relativize(file).toString())
                            .collect(joining(", "))
                    + ", which the server then writes as the snapshot has them.");
        }
        if (plan.replacesToken()) {
            steps.add("Write the snapshot's token to " + note.server().resolve("token") + ".");
        }
        steps(note, steps);
        field("Beware", plan.assessment().remarks());
        lines.add("This path follows a recipe that was tried on kine, and has not run under k3s.");
    }

    private void datastore(Plan.Move move) {
        field(
                "Datastore",
                List.of((move.changes() ? "CHANGES from " + move.from() + " to " : "")
                        + move.to().kind() + ", because " + move.to().why()));
    }

    /** The first steps of a server's restore. */
    private static List<String> keeping(RestoreProgress note) {
        var steps = new ArrayList<>(List.of("Copy the server's certificates and token to " + note.kept() + "."));
        if (note.onSqlite().hadFile()) {
            steps.add("Move " + note.sqlite() + " there, with its -wal and -shm.");
        }
        return steps;
    }

    private void assessment(Plan.Assessment assessment, boolean goesBack) {
        if (goesBack) {
            field("Undoes", List.of("an earlier restore, by restoring the data from before it"));
        }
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
        field(
                "Lost",
                List.of(
                        goesBack
                                ? "every change since that restore, though its data is kept"
                                : "every change since it was taken" + lost(contents.revision(), assessment.present())));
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
                            + " will be cleared"
                            + (contents.alarms().contains(Alarm.NOSPACE)
                                    ? "; defragment afterwards, or etcd runs out of space again"
                                    : "")));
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
                                + " from the snapshot and its keys."));
        steps.addAll(changes);
        switch (note.supervisor()) {
            case Supervisor.Operator _ -> {
                if (note.site().isInUse()) {
                    steps.addFirst("Refuse to go on, because " + (note.site().isEtcdRunning() ? "etcd" : "the server")
                            + " is running. Stop it first.");
                }
                steps.add(
                        note.leftToDo().isEmpty()
                                ? "Leave it to you to start the service."
                                : "Print the commands that are left.");
            }
            case StaticPods pods -> {
                steps.addFirst("Move the control plane's manifests to "
                        + pods.manifests().aside()
                        + (pods.startsEtcd()
                                ? ", and stop the kubelet and those pods. Other pods run on."
                                : ", and wait for etcd to stop."));
                steps.add(
                        pods.startsEtcd()
                                ? "Move the manifests back, and start the kubelet."
                                : "Move the manifests back.");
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

    private void field(String label, List<String> values) {
        for (int i = 0; i < values.size(); i++) {
            lines.add(String.format(Locale.ROOT, "%-11s%s", i == 0 ? label : "", values.get(i)));
        }
    }
}
