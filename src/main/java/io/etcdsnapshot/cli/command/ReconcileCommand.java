package io.etcdsnapshot.cli.command;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.option.DryRunOption;
import io.etcdsnapshot.cli.option.Restrictions;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.cli.output.Table;
import io.etcdsnapshot.records.Reconciler;
import io.etcdsnapshot.records.Step;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "reconcile",
        header = "Make the cluster's ETCDSnapshotFile records match the disk and S3.",
        description = """
                It also updates the ConfigMap that Rancher reads, removes the records of nodes that have left, and
                frees records that are stuck in deletion. It never touches a snapshot. The commands that change
                snapshots do all this by themselves, but only warn if they cannot; this one exits 1.
                """,
        footer = {"sudo etcd-snapshot reconcile --dry-run"})
public final class ReconcileCommand implements Subcommand {
    private record Row(String action, String name, String reason) {}

    @Mixin
    private final DryRunOption dryRun = new DryRunOption();

    @Mixin
    private final StoreOption store = new StoreOption();

    @Override
    public StoreChoice stores() {
        return StoreChoice.only(store.toChange());
    }

    @Override
    public Restrictions restrictions() {
        return Restrictions.REFUSE_THE_FLAG;
    }

    @Override
    public Set<Concern> concerns() {
        return Set.of(Concern.LOCK, Concern.RECORDS, Concern.ETCD);
    }

    @Override
    public Conclusion run(Invocation call) {
        if (!store.toChange().stream().allMatch(StoreId::isBuiltIn)) {
            throw Failure.usage("only the stores local and s3 have records", "leave --store out");
        }
        Reconciler.Result result = call.wiring().reconcile().run(dryRun.isOn());
        List<Row> rows = Stream.concat(
                        result.steps().stream()
                                .map(ReconcileCommand::row)
                                .sorted(comparing(Row::action).thenComparing(Row::name)),
                        result.entries().stream().map(key -> new Row("sync", key, "its ConfigMap entry differs")))
                .toList();
        call.print(() -> table(call.width(), rows), () -> Results.withErrors(json(rows), result.failures()));
        if (result.failures().isEmpty()) {
            String done = dryRun.isOn()
                    ? "This was a dry run; nothing was changed."
                    : "Reconciliation of ETCDSnapshotFile resources complete";
            call.console().info(rows.isEmpty() ? "The records are up to date." : done);
        }
        return Conclusion.ofCheck(result.failures());
    }

    private static String table(int width, List<Row> rows) {
        return rows.isEmpty()
                ? ""
                : Table.of(
                        width,
                        List.of("Action", "Name", "Reason"),
                        rows,
                        row -> List.of(row.action(), row.name(), row.reason()));
    }

    private ObjectNode json(List<Row> rows) {
        ArrayNode changes = Json.array(
                rows,
                row -> Json.object()
                        .put("action", row.action())
                        .put("name", row.name())
                        .put("reason", row.reason()));
        return Json.object().put("dryRun", dryRun.isOn()).set("changes", changes);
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
