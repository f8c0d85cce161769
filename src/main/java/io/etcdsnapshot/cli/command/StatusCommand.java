package io.etcdsnapshot.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.check.Freshness;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.option.ClusterOption;
import io.etcdsnapshot.cli.option.MetricsFileOption;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.Gauges;
import io.etcdsnapshot.cli.output.JournalReport;
import io.etcdsnapshot.cli.output.MetricsFile;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.cli.output.Table;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.journal.read.Coverage;
import io.etcdsnapshot.journal.read.LagLimit;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.restore.UnfinishedRestore;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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
                """,
        footer = {
            "sudo etcd-snapshot status --max-age 13h",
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

    @Override
    public Conclusion run(Invocation call) {
        MetricsFile metrics = metrics(metricsFile, call);
        var wanted = new SnapshotFilter(call.filter(store), cluster.id(), Optional.empty());
        List<Freshness> stores = metrics.around(
                () -> call.wiring().status().run(wanted, maxAge, metrics.isWanted()),
                () -> Gauges.ofStatus(
                        call.wiring().storeIds(store.toRead()).stream()
                                .map(Freshness::cutShort)
                                .toList(),
                        maxAge));

        var failures = new ArrayList<Failure>();
        call.wiring().unfinishedRestore().map(UnfinishedRestore::failure).ifPresent(failures::add);
        stores.stream()
                .filter(Freshness::stale)
                .forEach(each -> failures.add(each.failure().orElseGet(() -> stale(each, call.settings()))));
        List<Coverage> journal = call.wiring().coverage(wanted);
        failures.addAll(new LagLimit(maxLag).breaches(journal));
        if (journal.isEmpty() && maxLag.isEmpty()) {
            stores.stream()
                    .filter(each -> each.failure().isEmpty())
                    .forEach(each ->
                            call.wiring().troubleWithJournalIn(each.store()).ifPresent(failures::add));
        }
        metrics.write(Gauges.ofStatus(stores, maxAge).and(Gauges.ofJournal(journal)))
                .ifPresent(failures::add);
        call.print(
                () -> Table.of(
                                call.width(),
                                List.of("Store", "Status", "Count", "Size", "Age", "Newest"),
                                stores,
                                StatusCommand::row)
                        + (journal.isEmpty() ? "" : JournalReport.text(call.width(), journal)),
                () -> Results.withErrors(json(stores, journal), failures));
        // On a node's own disk, another cluster is the one that was there before.
        journal.stream()
                .filter(each -> each.store().equals(StoreId.LOCAL))
                .flatMap(each -> each.otherClusters().stream())
                .forEach(id -> call.console()
                        .info("The journal also has moments of another cluster. --cluster " + id + " shows those."));
        journal.stream()
                .flatMap(each -> each.suspicion().stream())
                .findFirst()
                .ifPresent(why -> call.console()
                        .warn("The journal's newest base is suspect, because " + why
                                + ". What follows it is not counted."));
        return Conclusion.ofCheck(failures);
    }

    private ObjectNode json(List<Freshness> stores, List<Coverage> journal) {
        ObjectNode json = Json.object()
                .put("maxAgeSeconds", maxAge.toSeconds())
                .set("stores", Json.array(stores, StatusCommand::json));
        return journal.isEmpty() ? json : json.set("journal", Json.array(journal, JournalReport::json));
    }

    private Failure stale(Freshness store, Settings settings) {
        String place = store.location() + (store.store().isBuiltIn() ? "" : " (store " + store.store() + ")");
        if (store.count() == 0) {
            boolean onlyWatches = store.store().equals(StoreId.LOCAL)
                    && settings.node().snapshotDir().isDefault()
                    && settings.etcd().hasNoAddress();
            return Failure.of(
                    "there is no whole snapshot in " + place,
                    onlyWatches
                            ? "this machine has no etcd, so name the stores to watch with --store"
                            : "check the schedule, and run `etcd-snapshot doctor`");
        }
        String problem = store.age()
                .map(age -> "the newest good snapshot in " + place + " is stale: " + Text.duration(age)
                        + " old, against a limit of " + Text.duration(maxAge))
                .orElse("there is no good snapshot of this cluster in " + place);
        return Failure.of(
                problem, "check the schedule, and run `etcd-snapshot list --wide` and `etcd-snapshot doctor`");
    }

    private static String word(Freshness store) {
        return store.failure().isPresent() ? "unreadable" : store.stale() ? "stale" : "ok";
    }

    private static List<String> row(Freshness store) {
        return List.of(
                store.store().text(),
                word(store),
                Integer.toString(store.count()),
                Text.bytes(store.size()).replace(" ", ""),
                store.age().map(Text::duration).orElse("-"),
                store.newest().map(copy -> copy.name().toString()).orElse("-"));
    }

    private static JsonNode json(Freshness store) {
        return Json.object()
                .put("store", store.store().text())
                .put("location", store.location())
                .put("status", word(store))
                .put("stale", store.stale())
                .put("count", store.count())
                .put("size", store.size())
                .put("ageSeconds", store.age().map(Duration::toSeconds).orElse(null))
                .set("newest", store.newest().map(Results::of).orElse(null));
    }
}
