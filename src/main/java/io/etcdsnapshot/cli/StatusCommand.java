package io.etcdsnapshot.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.backup.Freshness;
import io.etcdsnapshot.backup.Resources;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.Manual;
import io.etcdsnapshot.cli.output.Metrics;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.cli.output.Table;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

final class StatusCommand implements Command {
    @Override
    public Manual manual() {
        return new Manual(
                List.of("status"),
                "",
                "Show how fresh each store's snapshots are.",
                """
                It exits 1 if a store cannot be read, or has no whole snapshot younger than --max-age.
                """,
                List.of(Flag.MAX_AGE, Flag.METRICS_FILE, Flag.STORE),
                List.of(
                        "sudo etcd-snapshot status --max-age 13h",
                        "sudo etcd-snapshot status --metrics-file /var/lib/node_exporter/etcd-snapshot.prom"));
    }

    @Override
    public ExitCode run(Invocation call) {
        call.requireNoOperands();
        Resources resources = call.resources();
        Duration maxAge = call.options().duration(Flag.MAX_AGE);
        Optional<Path> metricsFile = call.options()
                .path(Flag.METRICS_FILE)
                .map(file -> resources.node().requireOutsideEtcd(Flag.METRICS_FILE.spelling(), file));
        List<Freshness> stores = Freshness.of(resources, call.filter(), maxAge);

        var failures = new ArrayList<Failure>();
        stores.stream()
                .filter(Freshness::stale)
                .forEach(store -> failures.add(store.failure().orElseGet(() -> stale(store, maxAge))));
        metricsFile.ifPresent(file -> {
            try {
                // node_exporter does not run as root.
                PrivateFiles.replace(
                        file,
                        Metrics.of(
                                        stores,
                                        call.filter().series().orElse(""),
                                        resources.clock().instant())
                                .getBytes(UTF_8),
                        "rw-r--r--");
            } catch (IOException e) {
                failures.add(Failure.cannot("write", file, e));
            }
        });
        call.print(
                () -> Table.of(
                        List.of("Store", "Status", "Count", "Size", "Age", "Newest"), stores, StatusCommand::row),
                () -> Results.withErrors(
                        Json.object()
                                .put("maxAgeSeconds", maxAge.toSeconds())
                                .set("stores", Json.array(stores, StatusCommand::json)),
                        failures));
        return call.conclude(failures, false);
    }

    private static Failure stale(Freshness store, Duration maxAge) {
        return Failure.of(
                store.age()
                        .map(age -> "the newest snapshot in " + store.location() + " is stale: " + Text.duration(age)
                                + " old, against a limit of " + Text.duration(maxAge))
                        .orElse("there is no whole snapshot in " + store.location()),
                "check the schedule, and run `etcd-snapshot doctor`");
    }

    private static String word(Freshness store) {
        return store.failure().isPresent() ? "unreadable" : store.stale() ? "stale" : "ok";
    }

    private static List<String> row(Freshness store) {
        return List.of(
                store.storage().id(),
                word(store),
                Integer.toString(store.count()),
                Text.bytes(store.size()).replace(" ", ""),
                store.age().map(Text::duration).orElse("-"),
                store.newest().map(Copy::name).orElse("-"));
    }

    private static JsonNode json(Freshness store) {
        return Json.object()
                .put("store", store.storage().id())
                .put("location", store.location())
                .put("status", word(store))
                .put("stale", store.stale())
                .put("count", store.count())
                .put("size", store.size())
                .put("ageSeconds", store.age().map(Duration::toSeconds).orElse(null))
                .set("newest", store.newest().map(Results::of).orElse(null));
    }
}
