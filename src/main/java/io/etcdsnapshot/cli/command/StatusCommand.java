package io.etcdsnapshot.cli.command;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.NodeIdentity;
import io.etcdsnapshot.check.Evidence;
import io.etcdsnapshot.check.Fleet;
import io.etcdsnapshot.check.FleetRow;
import io.etcdsnapshot.check.Freshness;
import io.etcdsnapshot.check.StatusCheck;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.cli.option.AtOption;
import io.etcdsnapshot.cli.option.ClusterOption;
import io.etcdsnapshot.cli.option.MetricsFileOption;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.cli.output.FleetReport;
import io.etcdsnapshot.cli.output.Gauges;
import io.etcdsnapshot.cli.output.JournalReport;
import io.etcdsnapshot.cli.output.Metrics;
import io.etcdsnapshot.cli.output.MetricsFile;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.cli.output.StatusReport;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.journal.read.Coverage;
import io.etcdsnapshot.journal.read.LagLimit;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.restore.UnfinishedRestore;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.JournalFolder;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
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
        Findings found = metrics.around(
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

    /** What either view has found. */
    private record Findings(
            List<Failure> failures,
            Metrics<?> gauges,
            List<Evidence.Item> checks,
            Runnable remarks,
            Supplier<String> text,
            Supplier<ObjectNode> json) {}

    private Findings look(Invocation call, Optional<Instant> start, boolean judgeAll) {
        List<StoreId> stores = call.wiring().watchedStores(store.toRead());
        var filter = new Catalog.Filter(call.filter(store).series(), Set.copyOf(stores));
        var wanted = new SnapshotFilter(filter, cluster.id(), Optional.empty());
        boolean several = recursive
                || (cluster.id().isEmpty()
                        && call.settings().etcd().hasNoAddress()
                        && call.wiring().status().watchesSeveral(filter.stores()));
        return several
                ? ofFleet(
                        call,
                        call.wiring()
                                .fleet()
                                .survey(
                                        stores,
                                        new Fleet.Request(wanted, recursive, maxAge, new LagLimit(maxLag), start)))
                : ofOneCluster(call, wanted, start, judgeAll);
    }

    private Findings ofOneCluster(Invocation call, SnapshotFilter wanted, Optional<Instant> start, boolean judgeAll) {
        StatusCheck check = call.wiring().status();
        List<Freshness> stores = check.run(wanted, maxAge, judgeAll);
        var failures = new ArrayList<Failure>();
        stores.stream()
                .filter(Freshness::stale)
                .forEach(each -> failures.add(each.failure().orElseGet(() -> stale(each, call))));

        List<Coverage> journal = call.wiring().coverage(wanted);
        failures.addAll(new LagLimit(maxLag).breaches(journal));
        if (journal.isEmpty() && maxLag.isEmpty()) {
            stores.stream()
                    .filter(each -> each.failure().isEmpty())
                    .forEach(each ->
                            call.wiring().troubleWithJournalIn(each.store()).ifPresent(failures::add));
        }
        return new Findings(
                failures,
                Gauges.ofStatus(stores, maxAge).and(Gauges.ofJournal(journal)),
                start.map(time -> check.checksSince(time, wanted.filter().stores()))
                        .orElse(List.of()),
                () -> remark(stores, journal, call),
                () -> StatusReport.table(call.width(), stores)
                        + (journal.isEmpty() ? "" : JournalReport.text(call.width(), journal)),
                () -> {
                    ObjectNode json = Json.object().set("stores", Json.array(stores, StatusReport::json));
                    return journal.isEmpty() ? json : json.set("journal", Json.array(journal, JournalReport::json));
                });
    }

    private Findings ofFleet(Invocation call, Fleet.Survey survey) {
        List<FleetRow> rows = survey.rows();
        return new Findings(
                rows.isEmpty()
                        ? List.of(Failure.of(
                                "there is no snapshot of cluster "
                                        + cluster.id().orElseThrow(),
                                "leave out --cluster to see all that there are"))
                        : rows.stream().flatMap(row -> faultsOf(row, call)).toList(),
                Gauges.ofFleet(rows, maxAge),
                survey.checks(),
                () -> {},
                () -> FleetReport.text(call.width(), rows, call.host().clock().instant()),
                () -> Json.object().set("stores", Json.array(rows, FleetReport::json)));
    }

    private Stream<Failure> faultsOf(FleetRow row, Invocation call) {
        Freshness store = row.freshness();
        String whose = row.cluster()
                        .map(id -> "cluster " + id + " of " + Text.some(row.nodes()) + " in ")
                        .orElse("")
                + store.location();
        return switch (row.standing()) {
            case UNREADABLE -> store.failure().stream();
            case STALE ->
                Stream.of(Failure.of(
                        store.age()
                                .map(age -> "the newest good snapshot of " + whose + tooOld(age))
                                .orElse("there is no good snapshot" + series(call)
                                        + (row.cluster().isPresent() ? " of " : " in ") + whose),
                        cure(row)));
            case BEHIND ->
                row.breaches().stream()
                        .map(breach -> Failure.of(
                                whose + ": " + breach.problem(),
                                "check the journal on its nodes, or if it was stopped for good, remove its files from "
                                        + store.location() + JournalFolder.NAME));
            case OK, REPLACED -> Stream.empty();
        };
    }

    private String cure(FleetRow row) {
        String retired = "if the cluster is retired, "
                + row.lastTrace()
                        .map("remove "::concat)
                        .orElse(
                                row.nodes().isEmpty()
                                        ? "remove the folder with its hidden files"
                                        : "move its snapshots away");
        if (row.nodes().isEmpty()) {
            return "check that this is the right folder, or " + retired;
        }
        return monitoring.isScheduled()
                        && row.freshness().count() == 0
                        && row.lastTrace().isEmpty()
                ? "it has snapshots in other series" + otherSeries()
                : "run `etcd-snapshot doctor` on its nodes, or " + retired;
    }

    private String otherSeries() {
        return monitoring.isScheduled() ? "; --name watches another series, or any if it is empty" : "";
    }

    private Failure stale(Freshness store, Invocation call) {
        String place = store.location() + (store.store().isBuiltIn() ? "" : " (store " + store.store() + ")");
        if (store.count() == 0) {
            boolean onlyWatches = store.store().equals(StoreId.LOCAL)
                    && call.settings().node().snapshotDir().isDefault()
                    && call.settings().etcd().hasNoAddress();
            return Failure.of(
                    "there is no whole snapshot" + series(call) + " in " + place,
                    onlyWatches
                            ? "this machine has no etcd, so name the stores to watch with --store"
                            : "check the schedule, and run `etcd-snapshot doctor`" + otherSeries());
        }
        return Failure.of(
                store.age()
                        .map(age -> "the newest good snapshot" + series(call) + " in " + place + tooOld(age))
                        .orElse("there is no good snapshot of this cluster in " + place),
                "check the schedule, and run `etcd-snapshot list --wide` and `etcd-snapshot doctor`");
    }

    private String series(Invocation call) {
        return call.filter(store).series().map(name -> " named " + name).orElse("");
    }

    private String tooOld(Duration age) {
        return " is stale: " + Text.duration(age) + " old, against a limit of " + Text.duration(maxAge);
    }

    private static void remark(List<Freshness> stores, List<Coverage> journal, Invocation call) {
        Console console = call.console();
        StatusReport.lastChecks(stores, call.host().clock().instant()).forEach(console::info);
        // On a node's own disk, another cluster is the one that was there before.
        journal.stream()
                .filter(each -> each.store().equals(StoreId.LOCAL))
                .flatMap(each -> each.otherClusters().stream())
                .forEach(id -> console.info(
                        "The journal also has moments of another cluster. --cluster " + id + " shows those."));
        journal.stream()
                .flatMap(each -> each.suspicion().stream())
                .findFirst()
                .ifPresent(why -> console.warn(
                        "The journal's newest base is suspect, because " + why + ". What follows it is not counted."));
    }
}
