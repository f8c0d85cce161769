package io.etcdsnapshot.cli;

import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.backup.Policy;
import io.etcdsnapshot.backup.Prune;
import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.Manual;
import io.etcdsnapshot.cli.option.RetentionOptions;
import io.etcdsnapshot.cli.output.Table;
import java.util.List;

final class PruneCommand implements Command {
    @Override
    public Manual manual() {
        return new Manual(
                List.of("prune"),
                "",
                "Remove the snapshots that retention does not keep.",
                """
                Only files named PREFIX-NODE-UNIXTIME are weighed; the server's scheduled ones need
                --name etcd-snapshot. A snapshot stays if any rule keeps it, and beside a --keep rule the count
                applies only if it was set. The newest whole snapshot always stays.
                """,
                RetentionOptions.keepAnd(Flag.DRY_RUN),
                List.of(
                        "sudo etcd-snapshot prune --snapshot-retention 10",
                        "sudo etcd-snapshot prune --keep-within 2d --keep-daily 14 --keep-monthly 12 --dry-run"));
    }

    @Override
    public ExitCode run(Invocation call) {
        Policy policy = call.policy();
        if (!call.operands().isEmpty()) {
            call.console()
                    .warn("Ignoring the arguments: prune chooses snapshots by --name, which is " + policy.series()
                            + ".");
        }
        Outcome outcome = Prune.run(call.resources(), policy, call.isDryRun());
        return call.report(
                outcome,
                () -> Table.of(
                        List.of("Action", "Name", "Store", "Reason"),
                        outcome.verdicts(),
                        verdict -> List.of(
                                verdict.keep() ? "keep" : "remove",
                                verdict.snapshot().name(),
                                verdict.snapshot().storage().id(),
                                verdict.reason())));
    }
}
