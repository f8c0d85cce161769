package io.etcdsnapshot.cli.output;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.output.Screen.Colour;
import io.etcdsnapshot.inspect.Diff;
import io.etcdsnapshot.inspect.Diff.Change;
import io.etcdsnapshot.inspect.Transition;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Text;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * What {@code diff} prints. Scripts rely on the keys.
 *
 * @param details present if the objects are to be shown line by line
 */
public record DiffReport(Screen screen, Diff diff, List<Change> changes, Optional<UnifiedDiff> details) {
    private static final List<String> HEADER = List.of("CHANGE", "KIND", "NAMESPACE", "NAME", "FIELDS");

    public void text() {
        if (details.isPresent()) {
            changes.forEach(change -> details.get().print(diff.transitionOf(change), screen));
        } else if (!changes.isEmpty()) {
            Table table = Table.spaced(screen.width(), HEADER, changes.stream().map(this::row));
            screen.print(table.line(HEADER) + "\n");
            changes.forEach(change -> screen.print(screen.paint(
                            colourOf(change.type()), table.line(row(change)).stripTrailing())
                    + "\n"));
        }
    }

    private List<String> row(Change change) {
        Optional<ObjectKey> key = diff.objectOf(change);
        return List.of(
                word(change.type()),
                diff.kindOf(change).map(Kind::name).orElse("key"),
                key.map(ObjectKey::namespace).filter(not(String::isEmpty)).orElse("-"),
                key.map(ObjectKey::name).orElse(change.key().toString()),
                Text.some(change.fields()));
    }

    static Colour colourOf(Transition.Type type) {
        return switch (type) {
            case ADDED -> Colour.GREEN;
            case REMOVED -> Colour.RED;
            case CHANGED -> Colour.YELLOW;
        };
    }

    /** The errors are asked for last, since showing a change may turn one up. */
    public void tree(OutputFormat format, OpenSnapshot from, OpenSnapshot to, Supplier<List<Failure>> errors) {
        ObjectNode frame = Json.object();
        frame.putArray("changes");
        frame.set("from", Results.of(from));
        frame.set("to", Results.of(to));
        var list = new LongList(screen, format, frame, "changes");
        changes.forEach(change -> list.add(json(change)));
        var _ = Results.withErrors(frame, errors.get());
        list.end();
    }

    private JsonNode json(Change change) {
        Optional<ObjectKey> key = diff.objectOf(change);
        Optional<Kind> kind = diff.kindOf(change);
        ObjectNode json = Json.object()
                .put("change", word(change.type()))
                .put("kind", kind.map(Kind::name).orElse(""))
                .put("group", kind.map(Kind::group).orElse(""))
                .put("namespace", key.map(ObjectKey::namespace).orElse(""))
                .put("name", key.map(ObjectKey::name).orElse(""))
                .put("key", change.key().toString());
        details.ifPresent(unified -> json.put("diff", unified.text(diff.transitionOf(change))));
        return json.set("fields", Json.array(change.fields()));
    }

    public static String summary(List<Change> changes, OpenSnapshot from, OpenSnapshot to) {
        String counts = Stream.of(Transition.Type.values())
                .map(type ->
                        changes.stream().filter(change -> change.type() == type).count() + " " + word(type))
                .collect(joining(", "));
        return "From " + side(from) + " to " + side(to) + ": " + (changes.isEmpty() ? "no differences" : counts) + ".";
    }

    private static String side(OpenSnapshot snapshot) {
        return snapshot.name() + " (revision " + snapshot.head().revision() + ")";
    }

    private static String word(Transition.Type type) {
        return type.name().toLowerCase(Locale.ROOT);
    }
}
