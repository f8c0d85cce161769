package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.option.DryRunOption;
import io.etcdsnapshot.cli.option.KeepOptions;
import io.etcdsnapshot.cli.option.Restrictions;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.CopyTable;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "upload",
        header = "Send each store the snapshots that it lacks.",
        description = """
                Use it after an outage, or to fill a new store. A copy comes from the disk, or else from another store. It
                is verified first, and none is replaced. Without names, it sends all but those that retention would
                remove at once.
                """,
        footer = {
            "sudo etcd-snapshot upload",
            "sudo etcd-snapshot upload --s3 --s3-bucket backups on-demand-server-1-1700000000"
        })
public final class UploadCommand implements Subcommand {
    @Mixin
    private final DryRunOption dryRun = new DryRunOption();

    @Mixin
    private final KeepOptions keep = new KeepOptions();

    @Mixin
    private final StoreOption store = new StoreOption();

    @Parameters(paramLabel = "[NAME...]")
    private List<String> names = List.of();

    @Override
    public Restrictions restrictions() {
        return Restrictions.REFUSE_THE_FLAG;
    }

    @Override
    public Set<Concern> concerns() {
        return Set.of(
                Concern.SERIES,
                Concern.RETENTION,
                Concern.NEW_OBJECTS,
                Concern.IDENTITY,
                Concern.TOKEN,
                Concern.LOCK,
                Concern.RECORDS);
    }

    @Override
    public Conclusion run(Invocation call) {
        Outcome outcome =
                call.wiring().upload(call.retention(keep), store.toChange()).run(names, dryRun.isOn());
        return call.report(outcome, dryRun.isOn(), () -> CopyTable.actions(call.width(), "upload", outcome.saved()));
    }
}
