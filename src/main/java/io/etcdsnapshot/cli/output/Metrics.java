package io.etcdsnapshot.cli.output;

import io.etcdsnapshot.backup.Freshness;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.ToLongFunction;

/** The result of {@code status}, in the text format of node_exporter's textfile collector. */
public final class Metrics {
    private record Gauge(String name, String help, ToLongFunction<Freshness> value) {}

    /**
     * One sample of each gauge for each store.
     *
     * @param series the {@code --name} that was asked for, or empty
     */
    public static String of(List<Freshness> stores, String series, Instant now) {
        List<Gauge> gauges = List.of(
                new Gauge(
                        "store_up",
                        "Whether the store could be read.",
                        store -> store.failure().isEmpty() ? 1 : 0),
                new Gauge("files", "Snapshots in the store.", Freshness::count),
                new Gauge("size_bytes", "Their total size.", Freshness::size),
                new Gauge(
                        "newest_timestamp_seconds",
                        "When the newest good snapshot was taken; 0 if there is none.",
                        store -> store.newest()
                                .map(newest -> newest.created().getEpochSecond())
                                .orElse(0L)),
                new Gauge(
                        "newest_age_seconds",
                        "Its age at the time of the check; -1 if there is none.",
                        store -> store.age().map(Duration::toSeconds).orElse(-1L)),
                new Gauge(
                        "stale",
                        "Whether that snapshot is missing or older than the limit.",
                        store -> store.stale() ? 1 : 0),
                new Gauge("checked_timestamp_seconds", "When the store was checked.", _ -> now.getEpochSecond()));
        String name = series.isEmpty()
                ? ""
                : ",name=\""
                        + series.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + "\"";
        var text = new StringBuilder();
        for (Gauge gauge : gauges) {
            String metric = "etcd_snapshot_" + gauge.name();
            text.append("# HELP " + metric + " " + gauge.help() + "\n# TYPE " + metric + " gauge\n");
            stores.forEach(store -> text.append(metric + "{store=\"" + store.store() + "\"" + name + "} "
                    + gauge.value().applyAsLong(store) + "\n"));
        }
        return text.toString();
    }

    private Metrics() {}
}
