package io.etcdsnapshot.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.inspect.ObjectHistory;
import io.etcdsnapshot.inspect.ObjectHistory.Step;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Locale;

/** What {@code history} prints. Scripts rely on the keys. */
public record HistoryReport(Screen screen, ObjectHistory.Result history) {
    public void print(OutputFormat format, List<Failure> errors) {
        if (format.isTree()) {
            ObjectNode json =
                    Json.object().put("key", history.key().map(Key::toString).orElse(""));
            json.set("snapshots", Json.array(history.steps(), HistoryReport::json));
            format.render(() -> "", () -> Results.withErrors(json, errors), screen::print);
            return;
        }
        Table.print(
                screen,
                List.of("SNAPSHOT", "STORE", "TAKEN", "OBJECT", "REVISION", "DETAIL"),
                history.steps().stream().map(HistoryReport::row).toList());
    }

    private static List<String> row(Step step) {
        return List.of(
                step.copy().name().toString(),
                step.copy().store().text(),
                step.copy().created().toString(),
                word(step),
                step.revision().map(String::valueOf).orElse("-"),
                (Text.some(step.fields()) + (step.read() ? "" : " (not fetched)")).strip());
    }

    private static JsonNode json(Step step) {
        return Results.of(step.copy())
                .put("state", word(step))
                .put(
                        "present",
                        step.event() == ObjectHistory.Event.UNKNOWN
                                ? null
                                : step.revision().isPresent())
                .put("resourceVersion", step.revision().map(String::valueOf).orElse(null))
                .put("read", step.read())
                .set("fields", Json.array(step.fields()));
    }

    private static String word(Step step) {
        return step.event().name().toLowerCase(Locale.ROOT);
    }
}
