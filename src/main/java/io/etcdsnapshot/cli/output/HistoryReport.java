package io.etcdsnapshot.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.inspect.ObjectChanges;
import io.etcdsnapshot.inspect.ObjectHistory;
import io.etcdsnapshot.inspect.ObjectHistory.Step;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What {@code history} prints. Scripts rely on the keys. */
public record HistoryReport(Screen screen, ObjectHistory.Result history, Optional<ObjectChanges> journaled) {
    public void print(OutputFormat format, List<Failure> errors) {
        if (format.isTree()) {
            Optional<Key> key = history.key().or(() -> journaled.flatMap(ObjectChanges::key));
            ObjectNode json = Json.object().put("key", key.map(Key::toString).orElse(""));
            json.set("snapshots", Json.array(history.steps(), HistoryReport::json));
            journaled.ifPresent(known -> json.put("moreChanges", known.cut())
                    .set("changes", Json.array(known.steps(), HistoryReport::json)));
            format.render(() -> "", () -> Results.withErrors(json, errors), screen::print);
            return;
        }
        List<ObjectChanges.Step> changes = journaled.map(ObjectChanges::steps).orElse(List.of());
        if (!changes.isEmpty()) {
            Table.print(
                    screen,
                    List.of("ARRIVED", "OBJECT", "REVISION", "DETAIL"),
                    changes.stream().map(HistoryReport::row).toList());
        }
        if (changes.isEmpty() || !history.steps().isEmpty()) {
            screen.print(changes.isEmpty() ? "" : "\n");
            Table.print(
                    screen,
                    List.of("SNAPSHOT", "STORE", "TAKEN", "OBJECT", "REVISION", "DETAIL"),
                    history.steps().stream().map(HistoryReport::row).toList());
        }
    }

    private static List<String> row(ObjectChanges.Step step) {
        String fields = step.fields()
                .map(paths -> paths.isEmpty() ? "(status or bookkeeping)" : Text.some(paths))
                .orElse("");
        return List.of(
                step.time().toString(),
                word(step.event()),
                Long.toString(step.revision()),
                (fields + (step.late() ? " (arrived late)" : "")).strip());
    }

    private static JsonNode json(ObjectChanges.Step step) {
        return Json.object()
                .put("time", step.time().toString())
                .put("late", step.late())
                .put("revision", step.revision())
                .put("state", word(step.event()))
                .put("store", step.store().text())
                .set("fields", step.fields().map(Json::array).orElse(null));
    }

    private static List<String> row(Step step) {
        return List.of(
                step.copy().name().toString(),
                step.copy().store().text(),
                step.copy().created().toString(),
                word(step.event()),
                step.revision().map(String::valueOf).orElse("-"),
                (Text.some(step.fields()) + (step.read() ? "" : " (not fetched)")).strip());
    }

    private static JsonNode json(Step step) {
        return Results.of(step.copy())
                .put("state", word(step.event()))
                .put(
                        "present",
                        step.event() == ObjectHistory.Event.UNKNOWN
                                ? null
                                : step.revision().isPresent())
                .put("resourceVersion", step.revision().map(String::valueOf).orElse(null))
                .put("read", step.read())
                .set("fields", Json.array(step.fields()));
    }

    private static String word(ObjectHistory.Event event) {
        return event.name().toLowerCase(Locale.ROOT);
    }
}
