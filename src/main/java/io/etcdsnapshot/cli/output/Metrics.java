package io.etcdsnapshot.cli.output;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.snapshot.StoreId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** Gauges that have a sample for each store, or for each cluster in one. Alerts rely on their names and labels. */
public final class Metrics<T> {
    record Run(Instant start, Duration took) {}

    private record Gauge<T>(String name, String help, BiFunction<T, Run, Optional<Long>> value) {}

    private final List<T> stores;
    private final List<Map.Entry<String, Function<T, String>>> labels = new ArrayList<>();
    private final List<Gauge<T>> gauges = new ArrayList<>();
    private final List<Metrics<?>> others = new ArrayList<>();

    /** @param stores what is known of each */
    Metrics(List<T> stores, Function<T, StoreId> id) {
        this.stores = stores;
        labels.add(Map.entry("store", store -> id.apply(store).text()));
    }

    /** One that is empty is left out, which Prometheus takes for the same. */
    Metrics<T> label(String name, Function<T, String> value) {
        labels.add(Map.entry(name, value));
        return this;
    }

    /** With more gauges, which have stores of their own. Where those are none, not even their names are written. */
    public Metrics<T> and(Metrics<?> more) {
        if (!more.stores.isEmpty()) {
            others.add(more);
        }
        return this;
    }

    Metrics<T> number(String name, String help, ToLongFunction<T> value) {
        return ifKnown(name, help, store -> Optional.of(value.applyAsLong(store)));
    }

    Metrics<T> whether(String name, String help, Predicate<T> test) {
        return number(name, help, store -> test.test(store) ? 1 : 0);
    }

    /** A store for which it is unknown has no sample, since 0 would read as "none". */
    Metrics<T> ifKnown(String name, String help, Function<T, Optional<Long>> value) {
        gauges.add(new Gauge<>(name, help, (store, _) -> value.apply(store)));
        return this;
    }

    Metrics<T> start(String name, String help) {
        gauges.add(new Gauge<>(name, help, (_, run) -> Optional.of(run.start().getEpochSecond())));
        return this;
    }

    Metrics<T> duration(String name) {
        gauges.add(new Gauge<>(
                name, "How long the whole run took, rounded up.", (_, run) -> Optional.of(seconds(run.took()))));
        return this;
    }

    static long seconds(Duration duration) {
        return Math.ceilDiv(duration.toMillis(), 1000);
    }

    String text(Optional<String> series, Run run) {
        String name = series.map(given -> ",name=\"" + escaped(given) + "\"").orElse("");
        var text = new StringBuilder();
        for (Gauge<T> gauge : gauges) {
            String metric = "etcd_snapshot_" + gauge.name();
            text.append("# HELP " + metric + " " + gauge.help() + "\n# TYPE " + metric + " gauge\n");
            for (T store : stores) {
                gauge.value()
                        .apply(store, run)
                        .ifPresent(value -> text.append(metric + "{" + labelsOf(store) + name + "} " + value + "\n"));
            }
        }
        others.forEach(more -> text.append(more.text(series, run)));
        return text.toString();
    }

    private String labelsOf(T store) {
        return labels.stream()
                .filter(label -> !label.getValue().apply(store).isEmpty())
                .map(label -> label.getKey() + "=\"" + escaped(label.getValue().apply(store)) + "\"")
                .collect(joining(","));
    }

    private static String escaped(String label) {
        return label.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    }
}
