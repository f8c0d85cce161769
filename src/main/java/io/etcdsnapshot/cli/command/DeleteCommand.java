package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.option.DryRunOption;
import io.etcdsnapshot.cli.option.Restrictions;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.CopyTable;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "delete",
        header = "Remove the named snapshots.",
        description = """
                A name removes the snapshot from every store that is not append-only. A location, as list prints it,
                removes that one copy. A name that is not there gets a warning, and the exit code stays 0.
                """,
        footer = {"sudo etcd-snapshot delete on-demand-server-1-1700000000"})
public final class DeleteCommand implements Subcommand {
    @Mixin
    private final DryRunOption dryRun = new DryRunOption();

    @Parameters(paramLabel = "NAME...")
    private List<String> names = List.of();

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
        return Set.of(Concern.APPEND_ONLY, Concern.LOCK, Concern.RECORDS);
    }

    @Override
    public Conclusion run(Invocation call) {
        if (names.isEmpty()) {
            throw Failure.usage("no snapshots given for removal", "name them as `etcd-snapshot list` does");
        }
        Outcome outcome = call.wiring().delete().run(names, dryRun.isOn());
        return call.report(outcome, dryRun.isOn(), () -> CopyTable.actions(call.width(), "remove", outcome.deleted()));
    }
}
