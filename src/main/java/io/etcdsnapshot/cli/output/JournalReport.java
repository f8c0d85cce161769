package io.etcdsnapshot.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.journal.format.Period;
import io.etcdsnapshot.journal.read.ChainCheck;
import io.etcdsnapshot.journal.read.Coverage;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** What {@code status} and {@code verify} print of the journal. Scripts rely on the keys, and on the first word of a line. */
public final class JournalReport {
    /** One table of the stores, and one of all that they hold. */
    public static String text(int width, List<Coverage> stores) {
        List<List<String>> periods = stores.stream()
                .flatMap(store -> store.periods().entrySet().stream()
                        .flatMap(kept ->
                                kept.getValue().stream().map(period -> row(store.store(), kept.getKey(), period))))
                .toList();
        return "\n" + Table.of(width, List.of("Journal", "Lag", "Size", "Gaps", "Oldest"), stores, JournalReport::row)
                + (periods.isEmpty()
                        ? ""
                        : "\n"
                                + Table.of(
                                        width,
                                        List.of("Journal", "Node", "From", "To", "Revisions", "Recoverable"),
                                        periods,
                                        row -> row));
    }

    private static List<String> row(Coverage store) {
        return List.of(
                store.store().text(),
                store.lag()
                        .map(lag -> Text.duration(lag.truncatedTo(ChronoUnit.SECONDS)))
                        .orElse(store.failure().isPresent() ? "unreadable" : "none"),
                Text.bytes(store.size()).replace(" ", ""),
                Long.toString(store.gaps()),
                store.oldest().map(time -> roundedUp(time).toString()).orElse("-"));
    }

    private static Instant roundedUp(Instant time) {
        return time.plusMillis(999).truncatedTo(ChronoUnit.SECONDS);
    }

    /** The times are rounded inwards, so that each can be given to {@code --at}. */
    private static List<String> row(StoreId store, String node, Period period) {
        Instant from = roundedUp(period.from());
        Instant to = Collections.max(List.of(from, period.to().truncatedTo(ChronoUnit.SECONDS)));
        boolean isGap = period.kind() == Period.Kind.GAP;
        return List.of(
                store.text(),
                node,
                from.toString(),
                to.toString(),
                isGap ? "-" : period.firstRevision() + "-" + period.lastRevision(),
                switch (period.kind()) {
                    case EXACT -> "yes";
                    case LATE -> "by revision only";
                    case GAP -> "no: " + period.why();
                });
    }

    public static JsonNode json(Coverage store) {
        ObjectNode json = Json.object()
                .put("store", store.store().text())
                .put("location", store.location())
                .put("lagSeconds", store.lag().map(Duration::toSeconds).orElse(null))
                .put("size", store.size())
                .put("gaps", store.gaps())
                .put("oldest", store.oldest().map(Instant::toString).orElse(null));
        ArrayNode spans = json.putArray("spans");
        store.periods().forEach((node, periods) -> periods.forEach(period -> spans.add(json(node, period))));
        return json;
    }

    private static JsonNode json(String node, Period period) {
        ObjectNode json = Json.object()
                .put("node", node)
                .put("kind", period.kind().name().toLowerCase(Locale.ROOT))
                .put("from", period.from().toString())
                .put("to", period.to().toString())
                .put("fromRevision", period.firstRevision())
                .put("toRevision", period.lastRevision());
        Json.putUnlessEmpty(json, "reason", period.why());
        return json;
    }

    public static String line(ChainCheck.Checked chain) {
        return chain.problem()
                .map(why -> (chain.damaged() ? "BAD " : "ERR ") + chain.location() + ": " + why)
                .orElseGet(() -> "ok  " + chain.location() + " (a chain of the journal, revisions "
                        + chain.firstRevision() + " to " + chain.lastRevision()
                        + (chain.opened() ? ")" : "; encrypted, so only its stored bytes were checked)"));
    }

    public static JsonNode json(ChainCheck.Checked chain) {
        ObjectNode json = Json.object()
                .put("store", chain.store().text())
                .put("location", chain.location())
                .put("ok", chain.problem().isEmpty())
                .put("segments", chain.segments())
                .put("fromRevision", chain.firstRevision())
                .put("toRevision", chain.lastRevision())
                .put("opened", chain.opened());
        chain.problem().ifPresent(why -> json.put("damaged", chain.damaged()).put("problem", why));
        return json;
    }

    private JournalReport() {}
}
