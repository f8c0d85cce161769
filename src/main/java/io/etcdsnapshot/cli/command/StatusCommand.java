package io.etcdsnapshot.cli.command;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.NodeIdentity;
import io.etcdsnapshot.check.Evidence;
import io.etcdsnapshot.check.Freshness;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.cli.option.AtOption;
import io.etcdsnapshot.cli.option.ClusterOption;
import io.etcdsnapshot.cli.option.MetricsFileOption;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.Gauges;
import io.etcdsnapshot.cli.output.Metrics;
import io.etcdsnapshot.cli.output.MetricsFile;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.cli.output.StatusReport;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.restore.UnfinishedRestore;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.text.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        header = "Show how fresh each store's snapshots are.",
        description = """
                It exits 1 if a store cannot be read, or has no good snapshot of this cluster younger than --max-age. \
                With a journal, it also shows which moments can be recovered, and exits 1 if a store is too far behind.
                On a machine that only watches, each cluster in each store has a row, the worst first.
                With --scheduled, only the timer's own series counts, unless --name is given.
                """,
        footer = {
            "sudo etcd-snapshot status --max-age 13h",
            "etcd-snapshot status --recursive --s3 --s3-bucket backups --since 90d",
            "sudo etcd-snapshot status --metrics-file /var/lib/node_exporter/etcd-snapshot-status.prom"
        })
public final class StatusCommand extends MonitoredCommand {
    @Option(
            names = "--max-age",
            paramLabel = "DURATION",
            defaultValue = "25h",
            description = "A store is stale when its newest snapshot is older than this.")
    private Duration maxAge = Duration.ZERO;

    @Option(
            names = "--max-lag",
            paramLabel = "DURATION",
            description =
                    "Exit 1 if the journal in a store is missing, or further behind than this. When absent, 15m where a journal is in use. 0 turns that off.")
    private Optional<Duration> maxLag = Optional.empty();

    @Option(names = "--recursive", description = "Show every cluster in every folder below each store's own.")
    private boolean recursive;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Also list every verify and drill since this time, such as 90d (ago).")
    @Source(file = InFile.NEVER)
    private Optional<String> since = Optional.empty();

    @Option(names = "--metrics-file", paramLabel = "FILE", description = MetricsFileOption.DESCRIPTION)
    private Optional<Path> metricsFile = Optional.empty();

    @Option(names = "--status-ping-url", hidden = true)
    @SuppressWarnings("unused") // MonitoringOptions reads it by its name.
    private Optional<Secret> pingUrl = Optional.empty();

    @Mixin
    private final StoreOption store = new StoreOption();

    @Mixin
    private final ClusterOption cluster = new ClusterOption();

    @Override
    public Set<Concern> concerns() {
        return Set.of(Concern.SERIES, Concern.JOURNAL);
    }

    /** A server's own snapshots must not hide that the timer's have stopped. */
    @Override
    public Map<String, String> scheduledFlags() {
        return Map.of("name", SCHEDULED_SERIES);
    }

    @Override
    public Conclusion run(Invocation call) {
        MetricsFile metrics = metrics(metricsFile, call);
        Optional<Instant> start = since.map(
                text -> AtOption.timeOf("--since", text, call.host().clock()).time());
        StatusFindings found = metrics.around(
                () -> look(call, start, metrics.isWanted()),
                () -> Gauges.ofStatus(
                        call.wiring().storeIds(store.toRead()).stream()
                                .map(Freshness::cutShort)
                                .toList(),
                        maxAge));

        var failures = new ArrayList<Failure>();
        call.wiring().unfinishedRestore().map(UnfinishedRestore::failure).ifPresent(failures::add);
        monitoring.unreadFlags(call.host()).ifPresent(failures::add);
        failures.addAll(found.failures());
        if (metrics.isWanted()) {
            Metrics<?> machine =
                    Gauges.ofMachine(call.settings().node().name(), NodeIdentity.siteOf(call.host(), List.of()));
            metrics.write(found.gauges().and(machine)).ifPresent(failures::add);
        }
        List<Evidence.Item> checks = found.checks().stream()
                .sorted(comparing(item -> item.result().time()))
                .toList();
        call.print(() -> found.text().get() + (start.isEmpty() ? "" : StatusReport.text(call.width(), checks)), () -> {
            ObjectNode json = Json.object()
                    .put("maxAgeSeconds", maxAge.toSeconds())
                    .setAll(found.json().get());
            start.ifPresent(_ -> json.set("checks", Json.array(checks, StatusReport::json)));
            return Results.withErrors(json, failures);
        });
        found.remarks().run();
        return Conclusion.ofCheck(failures);
    }

    private StatusFindings look(Invocation call, Optional<Instant> start, boolean judgeAll) {
        List<StoreId> stores = call.wiring().watchedStores(store.toRead());
        var filter = new Catalog.Filter(call.filter(store).series(), Set.copyOf(stores));
        var wanted = new SnapshotFilter(filter, cluster.id(), Optional.empty());
        boolean several = recursive
                || (cluster.id().isEmpty()
                        && call.settings().etcd().hasNoAddress()
                        && call.wiring().status().watchesSeveral(filter.stores()));
        var terms = new StatusTerms(wanted, maxAge, maxLag, start, monitoring.isScheduled());
        return several
                ? new FleetStatus(call, terms).look(stores, recursive)
                : new ClusterStatus(call, terms).look(judgeAll);
    }
}
