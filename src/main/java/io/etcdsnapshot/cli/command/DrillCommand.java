package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.option.ClusterOption;
import io.etcdsnapshot.cli.option.DecryptionOption;
import io.etcdsnapshot.cli.option.DeletedOption;
import io.etcdsnapshot.cli.option.MetricsFileOption;
import io.etcdsnapshot.cli.option.MomentOptions;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.DrillReport;
import io.etcdsnapshot.cli.output.Gauges;
import io.etcdsnapshot.cli.output.MetricsFile;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.drill.DrillResult;
import io.etcdsnapshot.drill.Drills;
import io.etcdsnapshot.read.SnapshotFilter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "drill",
        header = "Rehearse a restore, and leave the cluster alone.",
        description = """
                It fetches the newest good snapshot of each store, or SNAPSHOT, makes a restore's checks, decodes every object,
                and builds a data directory in scratch space. If there is an etcd program, it starts that on the directory,
                and compares the keys and the HashKV that it serves with the file's. It exits 1 if any step fails.
                With --scheduled and no identity, it passes over the stores that are encrypted, and says so.
                """,
        footer = {"sudo etcd-snapshot drill", "sudo etcd-snapshot drill --store s3 --etcd-binary /opt/etcd/etcd -o json"
        })
public final class DrillCommand extends MonitoredCommand {
    @Option(
            names = "--etcd-binary",
            paramLabel = "FILE",
            description = "The etcd to start. The one on the PATH, if any, when absent.")
    private Optional<Path> program = Optional.empty();

    @Option(names = "--drill-ping-url", hidden = true)
    @SuppressWarnings("unused") // MonitoringOptions reads it by its name.
    private Optional<Secret> pingUrl = Optional.empty();

    @Mixin
    private final MetricsFileOption metricsFile = new MetricsFileOption();

    @Mixin
    private final StoreOption store = new StoreOption();

    @Mixin
    private final DeletedOption deleted = new DeletedOption();

    @Mixin
    private final ClusterOption cluster = new ClusterOption();

    @Mixin
    private final MomentOptions at = new MomentOptions();

    @Mixin
    private final DecryptionOption decryption = new DecryptionOption();

    @Parameters(paramLabel = "[SNAPSHOT]")
    private List<String> names = List.of();

    @Override
    public StoreChoice stores() {
        return StoreChoice.toRead(deleted);
    }

    @Override
    public Set<Concern> concerns() {
        return Set.of(
                Concern.RESTORE, Concern.SERIES, Concern.FREE_SPACE, Concern.IDENTITY, Concern.TOKEN, Concern.JOURNAL);
    }

    @Override
    public List<String> snapshots() {
        return names;
    }

    @Override
    public Conclusion run(Invocation call) {
        if (names.size() > 1) {
            throw Failure.usage("drill takes at most one snapshot");
        }
        MetricsFile metrics = metrics(metricsFile.file(), call);
        SnapshotFilter wanted = call.wanted(store, cluster, at);
        Instant time = call.host().clock().instant();
        Drills drills = metrics.around(
                () -> call.wiring()
                        .drill(decryption.file())
                        .run(names.stream().findFirst(), wanted, program, monitoring.isScheduled()),
                () -> Gauges.ofDrill(Drills.cutShort(call.wiring().storeIds(store.toRead()))));

        var failures = new ArrayList<Failure>();
        monitoring.unreadFlags(call.host()).ifPresent(failures::add);
        for (DrillResult drill : drills.results()) {
            drill.stages().stream()
                    .filter(stage -> stage.result() == DrillResult.Result.FAILED)
                    .forEach(stage -> failures.add(Failure.of("the drill of store " + drill.store() + " failed at "
                            + stage.name() + ": " + stage.detail())));
        }
        metrics.write(Gauges.ofDrill(drills)).ifPresent(failures::add);
        call.print(
                () -> DrillReport.text(call.width(), drills),
                () -> Results.withErrors(DrillReport.json(drills, time), failures));
        return Conclusion.ofCheck(failures);
    }
}
