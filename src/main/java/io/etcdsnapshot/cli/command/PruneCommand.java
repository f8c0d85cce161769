package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.option.DryRunOption;
import io.etcdsnapshot.cli.option.KeepOptions;
import io.etcdsnapshot.cli.option.Restrictions;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.Reasons;
import io.etcdsnapshot.cli.output.Table;
import io.etcdsnapshot.config.RetentionSettings;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.snapshot.Copy;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "prune",
        header = "Remove the snapshots that retention does not keep.",
        description = """
                Only files named PREFIX-NODE-UNIXTIME are weighed; the server's scheduled ones need
                --name etcd-snapshot. A snapshot stays if any rule keeps it, and beside a --keep rule the count
                applies only if it was set. The newest good snapshot always stays.
                """,
        footer = {
            "sudo etcd-snapshot prune --snapshot-retention 10",
            "sudo etcd-snapshot prune --keep-within 2d --keep-daily 14 --keep-monthly 12 --dry-run"
        })
public final class PruneCommand implements Subcommand {
    @Mixin
    private final DryRunOption dryRun = new DryRunOption();

    @Mixin
    private final KeepOptions keep = new KeepOptions();

    /** k3s takes arguments here, and ignores them. */
    @Parameters(hidden = true)
    private List<String> ignored = List.of();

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
        return Set.of(
                Concern.SERIES, Concern.RETENTION, Concern.TOKEN, Concern.APPEND_ONLY, Concern.LOCK, Concern.RECORDS);
    }

    @Override
    public Conclusion run(Invocation call) {
        RetentionSettings retention = call.retention(keep);
        if (!ignored.isEmpty()) {
            call.console()
                    .warn("Ignoring the arguments: prune chooses snapshots by --name, which is " + retention.series()
                            + ".");
        }
        Outcome outcome = call.wiring().prune(retention).run(dryRun.isOn());
        return call.report(
                outcome,
                dryRun.isOn(),
                () -> Table.of(
                        call.width(),
                        List.of("Action", "Name", "Store", "Reason"),
                        outcome.decisions(),
                        PruneCommand::row));
    }

    private static List<String> row(Decision decision) {
        Copy copy = decision.copy();
        return List.of(
                decision.keep() ? "keep" : "remove",
                copy.name().toString(),
                copy.store().text(),
                Reasons.of(decision));
    }
}
