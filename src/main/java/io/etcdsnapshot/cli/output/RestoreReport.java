package io.etcdsnapshot.cli.output;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.distribution.StaticPods;
import io.etcdsnapshot.distribution.Supervisor;
import io.etcdsnapshot.distribution.SystemdUnit;
import io.etcdsnapshot.restore.Ending;
import io.etcdsnapshot.restore.MemberCommand;
import io.etcdsnapshot.restore.Plan;
import io.etcdsnapshot.restore.RestoreProgress;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** How a restore ended, and what is left to do. Scripts rely on the keys. */
public final class RestoreReport {
    public static List<String> lines(Plan plan, Ending ending) {
        var lines = new ArrayList<String>();
        switch (ending) {
            case Ending.NotCarriedOut() -> {
                if (plan instanceof Plan.NewMember member) {
                    lines.addAll(others(member.note().roster().others()));
                }
                lines.add("Nothing was changed.");
            }
            case Ending.Restored restored -> {
                RestoreProgress note = restored.note();
                lines.add(done(restored));
                lines.addAll(note.leftToDo());
                lines.addAll(others(restored.seen().waitingFor()));
                lines.addAll(onOtherNodes(restored));
                lines.add(wayBack(restored));
            }
            case Ending.Prepared(var file, var commands) -> {
                lines.add("The snapshot is prepared in " + file
                        + ". Stop etcd, run this, and put the new directory in the old one's place:");
                lines.add("  " + commands.command());
                lines.addAll(others(commands.others()));
            }
            case Ending.Undone(var note, var kept, var _) -> {
                lines.add((note.onSqlite().hadFile()
                                ? note.sqlite().database()
                                : note.site().dataDir()) + " is as it was before the restore."
                        + (note.supervisor() instanceof Supervisor.Operator
                                ? " Start the service."
                                : " `etcd-snapshot doctor` shows whether it is well."));
                if (!note.roster().others().isEmpty()) {
                    lines.add("Undo it on each other member that was restored, too.");
                }
                if (note.supervisor() instanceof StaticPods) {
                    lines.add("Start any kubelet that you have stopped on the other nodes.");
                }
                kept.ifPresent(directory -> lines.add("What the restore had made is in " + directory + "."));
            }
        }
        return lines.stream().map(Text::printable).toList();
    }

    private static String done(Ending.Restored restored) {
        RestoreProgress note = restored.note();
        Ending.Seen seen = restored.seen();
        String what = note.kind() == RestoreProgress.Kind.REJOIN
                ? "Moved this server's etcd data aside."
                : (note.goesBack() ? "Went back to the data from before the restore," : "Restored " + note.snapshot())
                        + " at revision " + note.revision() + ".";
        return what
                + switch (note.supervisor()) {
                    case Supervisor.Operator _ when !note.leftToDo().isEmpty() -> " Nothing runs on it yet.";
                    case Supervisor.Operator _ ->
                        note.kind() == RestoreProgress.Kind.RESET
                                ? " Start the server, then run `etcd-snapshot reconcile`."
                                : " Start the service now.";
                    case StaticPods pods
                    when !pods.startsEtcd() ->
                        " Restart the kubelet now, since systemd does not run it. `etcd-snapshot doctor` then shows whether etcd is up.";
                    case StaticPods _
                    when seen.trouble().isPresent() -> " The kubelet has started, but the node does not work yet.";
                    case StaticPods _
                    when seen.serving() && !note.leftToDo().isEmpty() ->
                        " etcd serves it, but the cluster does not work yet.";
                    case StaticPods _ ->
                        seen.serving()
                                ? " etcd serves it, and this node works."
                                : " This member is up, and waits until most of the cluster's have been restored.";
                    case SystemdUnit unit ->
                        " " + unit.name()
                                + (!seen.works()
                                        ? " does not work yet."
                                        : note.kind() == RestoreProgress.Kind.SQLITE
                                                ? " has started, and writes to the restored data."
                                                : " has started, and its etcd answers.");
                };
    }

    private static List<String> onOtherNodes(Ending.Restored restored) {
        if (restored.note().kind() == RestoreProgress.Kind.SQLITE) {
            return List.of(
                    "Once it runs, restart the service on each agent, so that its kubelet starts from the restored state.");
        } else if (restored.note().kind() == RestoreProgress.Kind.RESET) {
            return List.of(
                    "On each other server, one at a time, run: sudo etcd-snapshot restore --rejoin",
                    "Do not delete server/db there, as the server's own advice is. It also holds their snapshots, their journal and the way back.",
                    "Then restart the service on each agent, so that its kubelet starts from the restored state.");
        }
        return restored.note().supervisor() instanceof StaticPods
                        && restored.note().leftToDo().isEmpty()
                ? List.of(
                        (restored.seen().waitingFor().isEmpty() ? "Now" : "Once they are all restored,")
                                + " have the kubelet of every other node start from the restored state. Run this on each:",
                        "  sudo systemctl restart kubelet")
                : List.of();
    }

    private static String wayBack(Ending.Restored restored) {
        RestoreProgress note = restored.note();
        if (restored.kept().isEmpty()) {
            return "There was no old data in " + note.destination() + ", so there is nothing to go back to.";
        }
        String old = "The old data is in "
                + restored.oldData().stream().map(Path::toString).collect(joining(" and "));
        if (note.kind() == RestoreProgress.Kind.REJOIN) {
            return old
                    + ". To go back, undo the restore on the server that was restored, and then rejoin this one again.";
        }
        return old
                + (restored.seen().outlived()
                        ? ". The other members go on without this one, so once they are restored, go back from the last of them. Until then, "
                        : ". To go back to it, ")
                + (!(note.supervisor() instanceof Supervisor.Operator)
                        ? ""
                        : note.kind() == RestoreProgress.Kind.SQLITE ? "stop the server and " : "stop etcd and ")
                + "run: "
                + undoCommand(restored.kept().get());
    }

    private static List<String> others(List<MemberCommand> others) {
        if (others.isEmpty()) {
            return List.of();
        }
        List<String> first = others.getFirst()
                .file()
                .map(file -> List.of(
                        "Copy the file to the same path on each member's node that has yet to be restored. This also makes its directory:",
                        "  sudo cat " + Text.shellWord(file.toString()) + " | ssh NODE "
                                + Text.shellWord(
                                        "sudo install -D -m 600 /dev/stdin " + Text.shellWord(file.toString())),
                        "Then run its command there:"))
                .orElse(List.of("On each member's node that has yet to be restored, run its command:"));
        return Stream.concat(first.stream(), others.stream().map(other -> "  " + other.command()))
                .toList();
    }

    private static String undoCommand(Path kept) {
        return "sudo " + RestoreProgress.undoCommand(kept);
    }

    public static ObjectNode json(Plan plan, Ending ending, List<String> planText) {
        boolean wentBack = ending instanceof Ending.Restored done && done.note().goesBack();
        ObjectNode json = Json.object()
                .put("dryRun", ending instanceof Ending.NotCarriedOut)
                .put("restored", ending instanceof Ending.Restored && !wentBack)
                .put("undone", ending instanceof Ending.Undone || wentBack);
        json.set("plan", Json.array(planText));
        switch (plan) {
            case Plan.NewMember(var assessment, var members, var note) ->
                describe(
                        note,
                        describe(assessment, json)
                                .put("member", members.self())
                                .put("initialCluster", members.initialCluster()));
            case Plan.ClusterReset reset ->
                describe(reset.note(), describe(reset.move(), describe(reset.assessment(), json)));
            case Plan.NewSqlite sqlite ->
                describe(sqlite.note(), describe(sqlite.move(), describe(sqlite.assessment(), json)));
            case Plan.Handover handover -> describe(handover.assessment(), json);
            case Plan.Rejoin rejoin -> describe(rejoin.note(), json);
            case Plan.Resume resume -> describe(resume.note(), json);
            case Plan.Undo undo -> json.put("dataDir", undo.note().destination().toString());
        }
        if (ending instanceof Ending.Restored restored) {
            json.set("otherMembers", Json.array(restored.seen().waitingFor(), MemberCommand::json));
            json.set("leftToDo", Json.array(restored.note().leftToDo()));
            json.put(
                            "serving",
                            restored.seen().works()
                                    && restored.note().leftToDo().isEmpty())
                    .put(
                            "undoCommand",
                            restored.kept().map(RestoreReport::undoCommand).orElse(null));
            json.set(
                    "oldData",
                    Json.array(restored.oldData().stream().map(Path::toString).toList()));
        } else if (ending instanceof Ending.Prepared(var file, var commands)) {
            json.put("path", file.toString())
                    .put("restoreCommand", commands.command())
                    .set("otherMembers", Json.array(commands.others(), MemberCommand::json));
        }
        return json;
    }

    private static ObjectNode describe(Plan.Assessment assessment, ObjectNode json) {
        json.set("source", Results.of(assessment.source().copy()));
        json.put("keys", assessment.contents().keys())
                .put("snapshotRevision", assessment.contents().revision())
                .put("revision", assessment.revision())
                .put("bump", assessment.bump());
        return json.set(
                "checks",
                Json.array(
                        assessment.checks(),
                        check -> Json.object()
                                .put("check", check.subject().word())
                                .put("made", check.made())
                                .put("detail", check.detail())));
    }

    private static ObjectNode describe(Plan.Move move, ObjectNode json) {
        return json.put("datastore", move.to().kind().id()).put("datastoreChanges", move.changes());
    }

    private static void describe(RestoreProgress note, ObjectNode json) {
        if (note.kind() != RestoreProgress.Kind.REJOIN) {
            json.put("revision", note.revision()).put("bump", note.bump());
        }
        json.set(
                "keyFiles",
                Json.array(
                        note.keys().stream().map(file -> file.path().toString()).toList()));
        json.put("dataDir", note.destination().toString())
                .set("otherMembers", Json.array(note.roster().others(), MemberCommand::json));
    }

    private RestoreReport() {}
}
