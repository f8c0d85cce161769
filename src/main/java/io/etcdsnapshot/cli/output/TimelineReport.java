package io.etcdsnapshot.cli.output;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.inspect.Gaps;
import io.etcdsnapshot.inspect.Timeline;
import io.etcdsnapshot.inspect.Transition;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What {@code history} prints of a window. Scripts rely on the keys. */
public final class TimelineReport {
    private static final List<String> HEADER =
            List.of("TIME", "REVISION", "CHANGE", "KIND", "NAMESPACE", "NAME", "MANAGER", "FIELDS");

    /** With as many digits for each, so that they line up and sort. */
    private static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

    private record Row(Transition.Type type, List<String> cells) {}

    /** What a change is of. All but the key are empty if that is no object's. */
    private record Subject(String kind, String group, String namespace, String name, Key key) {
        static Subject of(Transition.Side side) {
            return side.state()
                    .objectAt(side.key())
                    .map(at -> {
                        Kind kind = side.state().kinds().of(at);
                        return new Subject(nameOf(kind, side), kind.group(), at.namespace(), at.name(), side.key());
                    })
                    .orElse(new Subject("", "", "", "", side.key()));
        }

        /** Its definition may be younger than the window's start. */
        private static String nameOf(Kind kind, Transition.Side side) {
            return kind.source() == Kind.Source.KEY
                    ? side.object(new Gaps())
                            .map(object -> object.tree().path("kind").asText(kind.name()))
                            .orElse(kind.name())
                    : kind.name();
        }
    }

    private final Screen screen;
    private final OutputFormat format;
    private final Optional<UnifiedDiff> patches;
    private final ObjectNode frame = Json.object();
    private final LongList list;
    private final List<Row> rows = new ArrayList<>();
    private long count;
    private boolean undated;

    public TimelineReport(Screen screen, OutputFormat format, Optional<UnifiedDiff> patches) {
        this.screen = screen;
        this.format = format;
        this.patches = patches;
        frame.putArray("changes");
        this.list = new LongList(screen, format, frame, "changes");
    }

    public void add(Timeline.Change change) {
        count++;
        undated |= change.earliest().isBefore(change.time());
        Subject subject = Subject.of(change.transition().last());
        if (format.isTree()) {
            list.add(json(change, subject));
        } else if (patches.isPresent()) {
            String heading = "# " + String.join(" ", row(change, subject).subList(0, HEADER.size() - 1));
            screen.print((count == 1 ? "" : "\n") + screen.paint(Screen.Colour.YELLOW, Text.printable(heading)) + "\n");
            patches.get().print(change.transition(), screen);
        } else {
            rows.add(new Row(change.transition().type(), row(change, subject)));
        }
    }

    /** How many changes it has been given. */
    public long count() {
        return count;
    }

    public boolean hasUndatedChanges() {
        return undated;
    }

    public void end(Instant from, Instant to, List<Timeline.Part> parts, List<Failure> errors) {
        if (format.isTree()) {
            frame.put("from", TIME.format(from)).put("to", TIME.format(to));
            frame.set(
                    "parts",
                    Json.array(
                            parts,
                            part -> Json.object()
                                    .put("source", part.source().name().toLowerCase(Locale.ROOT))
                                    .put("from", TIME.format(part.from()))
                                    .put("to", TIME.format(part.to()))));
            var _ = Results.withErrors(frame, errors);
            list.end();
        } else if (!rows.isEmpty()) {
            Table table = Table.spaced(screen.width(), HEADER, rows.stream().map(Row::cells));
            screen.print(table.line(HEADER) + "\n");
            rows.forEach(row ->
                    screen.print(screen.paint(
                                    DiffReport.colourOf(row.type()),
                                    table.line(row.cells()).stripTrailing()) + "\n"));
        }
    }

    private static List<String> row(Timeline.Change change, Subject subject) {
        return List.of(
                (change.earliest().isBefore(change.time()) ? "<=" : "") + TIME.format(change.time()),
                change.revision().map(String::valueOf).orElse("-"),
                word(change.transition().type()),
                subject.kind().isEmpty() ? "key" : subject.kind(),
                orDash(subject.namespace()),
                subject.name().isEmpty() ? subject.key().toString() : subject.name(),
                orDash(String.join(",", change.managers())),
                Text.some(change.fields()));
    }

    private static String orDash(String text) {
        return text.isEmpty() ? "-" : text;
    }

    private JsonNode json(Timeline.Change change, Subject subject) {
        ObjectNode json = Json.object()
                .put("time", TIME.format(change.time()))
                .put("earliest", TIME.format(change.earliest()))
                .put("revision", change.revision().orElse(null))
                .put("state", word(change.transition().type()))
                .put("kind", subject.kind())
                .put("group", subject.group())
                .put("namespace", subject.namespace())
                .put("name", subject.name())
                .put("key", subject.key().toString());
        patches.ifPresent(unified -> json.put("diff", unified.text(change.transition())));
        json.set("managers", Json.array(change.managers()));
        return json.set("fields", Json.array(change.fields()));
    }

    private static String word(Transition.Type type) {
        return switch (type) {
            case ADDED -> "created";
            case REMOVED -> "deleted";
            case CHANGED -> "changed";
        };
    }
}
