package io.etcdsnapshot.cli;

import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.backup.Uploads;
import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.Manual;
import io.etcdsnapshot.cli.option.RetentionOptions;
import java.util.List;

final class UploadCommand implements Command {
    @Override
    public Manual manual() {
        return new Manual(
                List.of("upload"),
                "[NAME...]",
                "Send local snapshots that the bucket lacks.",
                """
                Use it after an outage. Each file is verified first, and no object is replaced. Without names, it
                sends all but those that retention would remove at once.
                """,
                RetentionOptions.keepAnd(Flag.DRY_RUN),
                List.of(
                        "sudo etcd-snapshot upload",
                        "sudo etcd-snapshot upload --s3 --s3-bucket backups on-demand-server-1-1700000000"));
    }

    @Override
    public ExitCode run(Invocation call) {
        Outcome outcome = Uploads.run(call.resources(), call.operands(), call.policy(), call.isDryRun());
        return call.report(outcome, () -> Invocation.actions("upload", outcome.saved()));
    }
}
