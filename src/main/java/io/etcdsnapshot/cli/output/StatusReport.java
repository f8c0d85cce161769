package io.etcdsnapshot.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.check.Evidence;
import io.etcdsnapshot.check.Freshness;
import io.etcdsnapshot.check.LastChecks;
import io.etcdsnapshot.snapshot.CheckResult;
import io.etcdsnapshot.store.CheckLog;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** What {@code status} prints of one cluster, and of the checks. Scripts rely on the keys, and on the first table. */
public final class StatusReport {
    public static String text(int width, List<Freshness> stores, Instant now) {
        // No row starts with a store's name, by which scripts find those of the first table.
        List<List<String>> rows = stores.stream()
                .flatMap(store -> Stream.of(
                        List.of(
                                CheckResult.Kind.VERIFY.word(),
                                store.store().text(),
                                last(store, LastChecks::verify, now)),
                        List.of(
                                CheckResult.Kind.DRILL.word(),
                                store.store().text(),
                                last(store, LastChecks::drill, now))))
                .toList();
        String checks = Table.of(width, List.of("Check", "Store", "Last"), rows, row -> row);
        return Table.of(width, List.of("Store", "Status", "Count", "Size", "Age", "Newest"), stores, StatusReport::row)
                + (stores.stream().flatMap(store -> store.checks().stream()).allMatch(LastChecks::isEmpty)
                        ? ""
                        : "\n" + checks);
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

    private static String word(Freshness store) {
        return store.failure().isPresent() ? "unreadable" : store.stale() ? "stale" : "ok";
    }

    /** One word, such as {@code passed,3d4h}, so that a row can be split at its spaces. */
    static String last(Freshness store, Function<LastChecks, Optional<CheckLog.Entry>> kind, Instant now) {
        return store.checks()
                .map(checks -> kind.apply(checks)
                        .map(last -> last.outcome().word() + ","
                                + Text.duration(Duration.ofSeconds(Math.max(
                                        0, Duration.between(last.time(), now).toSeconds()))))
                        .orElse("never"))
                .orElse("-");
    }

    public static ObjectNode json(Freshness store) {
        ObjectNode json = Json.object()
                .put("store", store.store().text())
                .put("location", store.location())
                .put("status", word(store))
                .put("stale", store.stale())
                .put("count", store.count())
                .put("size", store.size())
                .put("ageSeconds", store.age().map(Duration::toSeconds).orElse(null));
        json.set("newest", store.newest().map(Results::of).orElse(null));
        json.set(
                "lastVerify",
                store.checks()
                        .flatMap(LastChecks::verify)
                        .map(StatusReport::json)
                        .orElse(null));
        return json.set(
                "lastDrill",
                store.checks()
                        .flatMap(LastChecks::drill)
                        .map(StatusReport::json)
                        .orElse(null));
    }

    private static ObjectNode json(CheckLog.Entry last) {
        return Json.object()
                .put("time", seconds(last.time()))
                .put("result", last.outcome().word());
    }

    public static String text(int width, List<Evidence.Item> checks) {
        return "\n"
                + Table.of(
                        width,
                        List.of("Time", "Store", "Folder", "Cluster", "Check", "Result", "By", "Detail"),
                        checks,
                        item -> Stream.of(
                                        seconds(item.result().time()),
                                        item.store().text(),
                                        FleetReport.folder(item.folder()),
                                        FleetReport.shortened(item.result().cluster()),
                                        item.result().kind().word(),
                                        item.result().outcome().word(),
                                        item.result().node(),
                                        item.result().detail())
                                .map(cell -> cell.isEmpty() ? "-" : cell)
                                .toList());
    }

    public static JsonNode json(Evidence.Item item) {
        CheckResult result = item.result();
        return Json.object()
                .put("time", seconds(result.time()))
                .put("store", item.store().text())
                .put("folder", FleetReport.folder(item.folder()))
                .put("cluster", result.cluster())
                .put("check", result.kind().word())
                .put("result", result.outcome().word())
                .put("node", result.node())
                .put("detail", result.detail());
    }

    private static String seconds(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    private StatusReport() {}
}
