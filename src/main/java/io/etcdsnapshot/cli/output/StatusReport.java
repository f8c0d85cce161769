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

/** What {@code status} prints of one cluster, and of the checks. Scripts rely on the keys, and on the table of stores. */
public final class StatusReport {
    public static String table(int width, List<Freshness> stores) {
        return Table.of(width, List.of("Store", "Status", "Count", "Size", "Age", "Newest"), stores, StatusReport::row);
    }

    /** One sentence for each store, or none if no check has left a result. They are no part of the table, which scripts read. */
    public static List<String> lastChecks(List<Freshness> stores, Instant now) {
        return stores.stream().flatMap(store -> store.checks().stream()).allMatch(LastChecks::isEmpty)
                ? List.of()
                : stores.stream()
                        .flatMap(store -> store.checks().stream()
                                .map(checks ->
                                        "Store " + store.store() + ": last verify " + phrase(checks.verify(), now)
                                                + "; last drill " + phrase(checks.drill(), now) + "."))
                        .toList();
    }

    private static String phrase(Optional<CheckLog.Entry> last, Instant now) {
        return last.map(entry -> age(entry, now) + " ago, " + entry.outcome().word())
                .orElse("never");
    }

    private static String age(CheckLog.Entry entry, Instant now) {
        return Text.duration(Duration.ofSeconds(
                Math.max(0, Duration.between(entry.time(), now).toSeconds())));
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
                        .map(last -> last.outcome().word() + "," + age(last, now))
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
