package io.etcdsnapshot.cli.output;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.check.FleetRow;
import io.etcdsnapshot.check.LastChecks;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What {@code status} prints of several clusters. Scripts rely on the keys. */
public final class FleetReport {
    private static final int MOST_NODES = 3;

    /** Enough of an id for {@code --cluster}. */
    private static final int SHORT_ID = 8;

    public static String text(int width, List<FleetRow> rows, Instant now) {
        return Table.of(
                width,
                List.of(
                        "Store", "Status", "Folder", "Nodes", "Cluster", "Age", "Verdict", "Journal", "Verify",
                        "Drill"),
                rows,
                row -> Stream.of(
                                row.freshness().store().text(),
                                word(row),
                                folder(row),
                                row.nodes().stream().limit(MOST_NODES).collect(joining(","))
                                        + (row.nodes().size() > MOST_NODES
                                                ? ",+" + (row.nodes().size() - MOST_NODES)
                                                : ""),
                                shortened(row.cluster().orElse("")),
                                row.freshness().age().map(Text::duration).orElse(""),
                                row.verdict().map(FleetReport::word).orElse(""),
                                row.lag()
                                        .map(lag -> Text.duration(lag.truncatedTo(ChronoUnit.SECONDS)))
                                        .orElse(""),
                                StatusReport.last(row.freshness(), LastChecks::verify, now),
                                StatusReport.last(row.freshness(), LastChecks::drill, now))
                        .map(cell -> cell.isEmpty() ? "-" : cell)
                        .toList());
    }

    public static JsonNode json(FleetRow row) {
        return StatusReport.json(row.freshness())
                .put("status", word(row))
                .put("stale", row.freshness().stale() && !row.replaced())
                .put("folder", folder(row))
                .put("cluster", row.cluster().orElse(null))
                .put("verdict", row.verdict().map(FleetReport::word).orElse(null))
                .put("journalLagSeconds", row.lag().map(Duration::toSeconds).orElse(null))
                .set("nodes", Json.array(row.nodes()));
    }

    static String folder(FleetRow row) {
        return folder(row.folder());
    }

    static String folder(String path) {
        return path.isEmpty() ? "" : path.substring(0, path.length() - 1);
    }

    static String shortened(String cluster) {
        return cluster.substring(0, Math.min(cluster.length(), SHORT_ID));
    }

    private static String word(FleetRow row) {
        return row.standing().name().toLowerCase(Locale.ROOT);
    }

    private static String word(Verdict verdict) {
        return switch (verdict) {
            case Verdict.Good _ -> "good";
            case Verdict.Suspect _ -> "suspect";
            case Verdict.Damaged _ -> "damaged";
        };
    }

    private FleetReport() {}
}
