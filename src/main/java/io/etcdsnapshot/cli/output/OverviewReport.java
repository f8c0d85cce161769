package io.etcdsnapshot.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.database.DatabaseHead;
import io.etcdsnapshot.database.Usage;
import io.etcdsnapshot.etcd.Fullness;
import io.etcdsnapshot.inspect.Overview;
import io.etcdsnapshot.inspect.Overview.Share;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.stream.Stream;

/** What {@code inspect} prints. Scripts rely on the keys. */
public record OverviewReport(Screen screen, Overview overview) {
    private static final int BAR = 20;

    public void print(OutputFormat format) {
        if (format.isTree()) {
            format.render(() -> "", this::json, screen::print);
            return;
        }
        facts();
        Usage usage = overview.usage();
        section(
                List.of("SPACE", "SIZE", "SHARE", ""),
                Stream.of(
                        part("Live data", usage.live()),
                        part("History", usage.history()),
                        part("Free pages", usage.free()),
                        part("Structure", usage.structure())));
        boolean kubernetes = !overview.clusterId().isEmpty();
        shares(kubernetes ? "KIND" : "PREFIX", overview.kinds());
        shares("NAMESPACE", overview.namespaces());
        section(
                List.of(kubernetes ? "OBJECT" : "KEY", "SIZE"),
                overview.objects().stream().map(object -> List.of(object.name(), Text.bytes(object.bytes()))));
        section(
                List.of("MOST REWRITTEN", "VERSIONS", "HISTORY"),
                overview.rewritten().stream()
                        .map(key -> List.of(key.name(), String.valueOf(key.keys()), Text.bytes(key.historyBytes()))));
        advise(usage);
    }

    private void advise(Usage usage) {
        List<String> cure = Fullness.cure(overview.snapshot().head().revision());
        boolean isFull = overview.snapshot().head().alarms().contains(Alarm.NOSPACE);
        if (isFull || usage.history() > usage.total() / 3) {
            screen.print(
                    "\nHistory is old values and deletions. A compaction turns it into free pages, and a defragmentation gives those back:\n");
            cure.stream().limit(isFull ? 3 : 2).forEach(words -> screen.print("  etcdctl " + words + "\n"));
        } else if (usage.free() > usage.total() / 3) {
            screen.print("\nFree pages are copied into every snapshot until `etcdctl " + cure.get(1)
                    + "` gives them back.\n");
        }
    }

    private void facts() {
        OpenSnapshot snapshot = overview.snapshot();
        DatabaseHead head = snapshot.head();
        fact("Snapshot", snapshot.copy().map(Copy::location).orElse(snapshot.name()));
        snapshot.copy().flatMap(copy -> copy.name().time()).ifPresent(time -> fact("Taken", time.toString()));
        fact("Size", Text.bytes(overview.usage().total()));
        fact("Revision", head.revision() + (head.compacted() > 0 ? ", compacted up to " + head.compacted() : ""));
        fact("Keys", String.valueOf(overview.keys()));
        if (head.datastore() == DatastoreKind.ETCD) {
            fact("etcd", head.version().isEmpty() ? "unknown" : head.version().replaceFirst("\\.0$", ""));
        } else {
            fact("From", head.datastore().toString());
        }
        fact(
                "Cluster",
                overview.clusterId().isEmpty()
                        ? "none; it has no kube-system namespace that can be read"
                        : overview.clusterId());
        head.members()
                .forEach(member -> fact(
                        "Member",
                        member.name() + " (" + Long.toHexString(member.id()) + ") "
                                + String.join(",", member.peerUrls())));
        alarms().forEach(alarm -> fact("Alarm", alarm));
    }

    private List<String> alarms() {
        return overview.snapshot().head().alarms().stream()
                .map(Alarm::name)
                .sorted()
                .toList();
    }

    private void fact(String name, String value) {
        screen.line("%-10s%s".formatted(name, value));
    }

    private List<String> part(String name, long bytes) {
        long total = overview.usage().total();
        return List.of(name, Text.bytes(bytes), Math.round(100.0 * bytes / total) + "%", bar(bytes, 0, total));
    }

    private void shares(String title, List<Share> shares) {
        section(
                List.of(title, "KEYS", "LIVE", "HISTORY", ""),
                shares.stream()
                        .map(share -> List.of(
                                share.name(),
                                String.valueOf(share.keys()),
                                Text.bytes(share.liveBytes()),
                                Text.bytes(share.historyBytes()),
                                bar(
                                        share.liveBytes(),
                                        share.historyBytes(),
                                        shares.getFirst().bytes()))));
    }

    private String bar(long solid, long faint, long whole) {
        int length = (int) Math.round((double) BAR * (solid + faint) / whole);
        int first = (int) Math.round((double) BAR * solid / whole);
        return screen.isTerminal() ? "█".repeat(first) + "░".repeat(length - first) : "";
    }

    private void section(List<String> header, Stream<List<String>> lines) {
        List<List<String>> rows = lines.toList();
        if (!rows.isEmpty()) {
            screen.print("\n");
            Table.print(screen, header, rows);
        }
    }

    private JsonNode json() {
        OpenSnapshot snapshot = overview.snapshot();
        DatabaseHead head = snapshot.head();
        Usage usage = overview.usage();
        ObjectNode json = Json.object()
                .put("revision", head.revision())
                .put("keys", overview.keys())
                .put("clusterId", overview.clusterId())
                .put("compactedRevision", head.compacted())
                .put("datastore", head.datastore().id())
                .put("etcdVersion", head.version());
        json.set("source", Results.of(snapshot));
        json.set(
                "members",
                Json.array(
                        head.members(),
                        member -> Json.object()
                                .put("id", Long.toHexString(member.id()))
                                .put("name", member.name())
                                .set("peerURLs", Json.array(member.peerUrls()))));
        json.set("alarms", Json.array(alarms()));
        json.putObject("bytes")
                .put("total", usage.total())
                .put("live", usage.live())
                .put("history", usage.history())
                .put("free", usage.free())
                .put("structure", usage.structure());
        json.set("kinds", Json.array(overview.kinds(), OverviewReport::json));
        json.set("namespaces", Json.array(overview.namespaces(), OverviewReport::json));
        json.set(
                "objects",
                Json.array(
                        overview.objects(),
                        object -> Json.object().put("key", object.name()).put("bytes", object.bytes())));
        json.set(
                "rewritten",
                Json.array(
                        overview.rewritten(),
                        key -> Json.object()
                                .put("key", key.name())
                                .put("versions", key.keys())
                                .put("historyBytes", key.historyBytes())));
        return Results.withErrors(json, snapshot.unlisted());
    }

    private static JsonNode json(Share share) {
        return Json.object()
                .put("name", share.name())
                .put("keys", share.keys())
                .put("liveBytes", share.liveBytes())
                .put("historyBytes", share.historyBytes());
    }
}
