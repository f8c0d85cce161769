package io.etcdsnapshot.cli;

import io.etcdsnapshot.backup.Delete;
import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.Manual;
import java.util.List;

final class DeleteCommand implements Command {
    @Override
    public Manual manual() {
        return new Manual(
                List.of("delete"),
                "NAME...",
                "Remove the named snapshots.",
                """
                A name removes the snapshot from the disk, and from S3 if it is on. A location, as list prints it,
                removes that one copy. A name that is not there gets a warning, and the exit code stays 0.
                """,
                List.of(Flag.DRY_RUN),
                List.of("sudo etcd-snapshot delete on-demand-server-1-1700000000"));
    }

    @Override
    public ExitCode run(Invocation call) {
        if (call.operands().isEmpty()) {
            throw Failure.usage("no snapshots given for removal", "name them as `etcd-snapshot list` does");
        }
        Outcome outcome = Delete.run(call.resources(), call.operands(), call.isDryRun());
        return call.report(outcome, () -> Invocation.actions("remove", outcome.deleted()));
    }
}
