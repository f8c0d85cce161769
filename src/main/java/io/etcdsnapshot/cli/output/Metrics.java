package io.etcdsnapshot.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.backup.Freshness;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.os.PrivateFiles;
import io.etcdsnapshot.restore.Rehearsal;
import io.etcdsnapshot.snapshot.StoreId;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** The results of {@code status} and {@code drill}, in the text format of node_exporter's textfile collector. */
public final class Metrics {
    private record Gauge<T>(String name, String help, ToLongFunction<T> value) {}

    /**
     * One sample of each gauge for each store.
     *
     * @param series the {@code --name} that was asked for, or empty
     */
    public static String of(List<Freshness> stores, String series, Instant now) {
        List<Gauge<Freshness>> gauges = List.of(
                new Gauge<>(
                        "store_up",
                        "Whether the store could be read.",
                        store -> store.failure().isEmpty() ? 1 : 0),
                new Gauge<>("files", "Snapshots in the store.", Freshness::count),
                new Gauge<>("size_bytes", "Their total size.", Freshness::size),
                new Gauge<>(
                        "newest_timestamp_seconds",
                        "When the newest good snapshot was taken; 0 if there is none.",
                        store -> store.newest()
                                .map(newest -> newest.created().getEpochSecond())
                                .orElse(0L)),
                new Gauge<>(
                        "newest_age_seconds",
                        "Its age at the time of the check; -1 if there is none.",
                        store -> store.age().map(Duration::toSeconds).orElse(-1L)),
                new Gauge<>(
                        "stale",
                        "Whether that snapshot is missing or older than the limit.",
                        store -> store.stale() ? 1 : 0),
                new Gauge<>("checked_timestamp_seconds", "When the store was checked.", _ -> now.getEpochSecond()));
        return text(gauges, stores, Freshness::store, series);
    }

    public static String ofDrill(List<Rehearsal> drills, String series, Instant now) {
        List<Gauge<Rehearsal>> gauges = List.of(
                new Gauge<>("drill_success", "Whether no step of the drill failed.", drill -> drill.passed() ? 1 : 0),
                new Gauge<>(
                        "drill_booted",
                        "Whether an etcd started on the restored data.",
                        drill -> drill.booted() ? 1 : 0),
                new Gauge<>("drill_timestamp_seconds", "When the drill ran.", _ -> now.getEpochSecond()),
                new Gauge<>(
                        "drill_duration_seconds",
                        "How long it took, rounded up.",
                        drill -> Math.ceilDiv(drill.took().toMillis(), 1000)),
                new Gauge<>(
                        "drill_snapshot_timestamp_seconds",
                        "When its snapshot was taken; 0 if there was none.",
                        drill -> drill.source()
                                .map(source -> source.copy().created().getEpochSecond())
                                .orElse(0L)),
                new Gauge<>(
                        "drill_revision",
                        "That snapshot's revision.",
                        drill -> drill.contents().map(Contents::revision).orElse(0L)),
                new Gauge<>(
                        "drill_keys",
                        "Its live keys.",
                        drill -> drill.contents().map(Contents::keys).orElse(0L)));
        return text(gauges, drills, Rehearsal::store, series);
    }

    /** Replaces the file, so that a scrape sees the old samples or the new. */
    public static Optional<Failure> write(Path file, String text) {
        try {
            PrivateFiles.replace(file, text.getBytes(UTF_8), "rw-r--r--"); // node_exporter is not root.
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(Failure.cannot("write", file, e));
        }
    }

    private static <T> String text(List<Gauge<T>> gauges, List<T> stores, Function<T, StoreId> id, String series) {
        String name = series.isEmpty()
                ? ""
                : ",name=\""
                        + series.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + "\"";
        var text = new StringBuilder();
        for (Gauge<T> gauge : gauges) {
            String metric = "etcd_snapshot_" + gauge.name();
            text.append("# HELP " + metric + " " + gauge.help() + "\n# TYPE " + metric + " gauge\n");
            stores.forEach(store -> text.append(metric + "{store=\"" + id.apply(store) + "\"" + name + "} "
                    + gauge.value().applyAsLong(store) + "\n"));
        }
        return text.toString();
    }

    private Metrics() {}
}
