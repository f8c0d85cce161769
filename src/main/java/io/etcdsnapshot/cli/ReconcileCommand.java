package io.etcdsnapshot.cli;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.backup.Reconcile;
import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.Manual;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.cli.output.Table;
import io.etcdsnapshot.records.Reconciler;
import io.etcdsnapshot.records.Step;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.stream.Stream;

final class ReconcileCommand implements Command {
    private record Row(String action, String name, String reason) {}

    @Override
    public Manual manual() {
        return new Manual(
                List.of("reconcile"),
                "",
                "Make the cluster's ETCDSnapshotFile records match the disk and S3.",
                """
                It also updates the ConfigMap that Rancher reads, removes the records of nodes that have left, and
                frees records that are stuck in deletion. It never touches a snapshot. The commands that change
                snapshots do all this by themselves, but only warn if they cannot; this one exits 1.
                """,
                List.of(Flag.DRY_RUN),
                List.of("sudo etcd-snapshot reconcile --dry-run"));
    }

    @Override
    public ExitCode run(Invocation call) {
        call.requireNoOperands();
        Reconciler.Result result = Reconcile.run(call.resources(), call.isDryRun());
        List<Row> records = result.steps().stream()
                .map(ReconcileCommand::row)
                .sorted(comparing(Row::action).thenComparing(Row::name))
                .toList();
        List<Row> rows = Stream.concat(
                        records.stream(),
                        result.entries().stream().map(key -> new Row("sync", key, "its ConfigMap entry differs")))
                .toList();
        call.print(
                () -> rows.isEmpty()
                        ? ""
                        : Table.of(
                                List.of("Action", "Name", "Reason"),
                                rows,
                                row -> List.of(row.action(), row.name(), row.reason())),
                () -> {
                    ObjectNode json = Json.object().put("dryRun", call.isDryRun());
                    json.set(
                            "changes",
                            Json.array(
                                    rows,
                                    row -> Json.object()
                                            .put("action", row.action())
                                            .put("name", row.name())
                                            .put("reason", row.reason())));
                    return Results.withErrors(json, result.failures());
                });
        if (result.failures().isEmpty()) {
            call.console()
                    .info(
                            rows.isEmpty()
                                    ? "The records are up to date."
                                    : call.isDryRun()
                                            ? "This was a dry run; nothing was changed."
                                            : "Reconciliation of ETCDSnapshotFile resources complete");
        }
        return call.conclude(result.failures(), false);
    }

    private static Row row(Step step) {
        return switch (step) {
            case Step.Create _ -> new Row("create", step.name(), "its snapshot has no record");
            case Step.Correct _ -> new Row("update", step.name(), "it differs from its snapshot");
            case Step.Release _ -> new Row("release", step.name(), "it is stuck on the server's finalizer");
            case Step.Remove(var _, var reason) ->
                new Row(
                        "remove",
                        step.name(),
                        switch (reason) {
                            case FILE_GONE -> "its snapshot is gone";
                            case NODE_LEFT -> "its node has left the cluster";
                            case FAILURE_EXPIRED -> "its failure is over a day old";
                            case MISNAMED -> "its snapshot is recorded under the right name";
                        });
        };
    }
}
