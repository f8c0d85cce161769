package io.etcdsnapshot.cli.output;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.kube.object.SecretValues;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.recover.Fate;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.Revert;
import io.etcdsnapshot.recover.Revert.Preview;
import io.etcdsnapshot.recover.merge.Conflict;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.recover.window.Window;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.YamlText;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What {@code revert} prints. Scripts rely on the keys. */
public final class RevertReport {
    private static final int LONGEST_VALUE = 40;
    private static final String RESTART =
            "A Pod that has read a ConfigMap or a Secret at its start has the reverted values only after `kubectl rollout restart`.";

    private final Window window;
    private final FateTable table;
    private final Revert revert;
    private final boolean showsSecrets;

    public RevertReport(Revert revert, boolean dryRun, boolean showsSecrets) {
        this.revert = revert;
        this.window = revert.window();
        this.table = new FateTable(revert.fates(), window.before().prefix(), dryRun, "reverted");
        this.showsSecrets = showsSecrets;
    }

    public Set<Subject> named() {
        return revert.named();
    }

    /** The diff of each object that is to be written, and then the conflicts. */
    public void printChanges(Screen screen) {
        for (Fate fate : table.fates()) {
            List<String> diff = diffOf(fate);
            UnifiedDiff.print(diff, screen);
            screen.print(diff.isEmpty() ? "" : "\n");
        }
        List<List<String>> rows = table.fates().stream()
                .flatMap(fate -> revert.conflictsOf(fate).stream().map(conflict -> rowOf(fate.subject(), conflict)))
                .toList();
        if (!rows.isEmpty()) {
            Table.print(screen, List.of("NAMESPACE", "OBJECT", "CONFLICT", "BEFORE", "AFTER", "LIVE"), rows);
            screen.print("\n");
        }
    }

    /** It has a routine line only if that object is wanted there. */
    public void printFates(Screen screen, Predicate<Subject> wanted) {
        table.print(screen, wanted);
    }

    private List<String> diffOf(Fate fate) {
        if (!fate.isWritten()) {
            return List.of();
        }
        Preview preview = revert.previewOf(fate);
        Key key = fate.subject().key().under(table.prefix());
        return UnifiedDiff.of(
                preview.live().isPresent() ? "live:" + key : "/dev/null",
                linesOf(preview.subject(), preview.live(), preview.wanted(), "live"),
                preview.wanted().isPresent() ? "reverted:" + key : "/dev/null",
                linesOf(preview.subject(), preview.wanted(), preview.live(), "reverted"));
    }

    private List<String> linesOf(Subject subject, Optional<ObjectNode> side, Optional<ObjectNode> other, String word) {
        return side.map(object -> isMasked(subject) ? SecretValues.masked(object, other.orElse(object), word) : object)
                .map(object -> YamlText.of(object).lines().toList())
                .orElse(List.of());
    }

    private boolean isMasked(Subject subject) {
        return !showsSecrets && subject.holdsSecrets();
    }

    private List<JsonNode> valuesOf(Subject subject, Conflict conflict) {
        return Stream.of(conflict.before(), conflict.after(), conflict.live())
                .map(value -> isMasked(subject) && !value.isMissingNode() ? TextNode.valueOf(SecretValues.MASK) : value)
                .toList();
    }

    private List<String> rowOf(Subject subject, Conflict conflict) {
        List<JsonNode> values = valuesOf(subject, conflict);
        List<String> texts = values.stream()
                .filter(not(JsonNode::isMissingNode))
                .map(RevertReport::textOf)
                .toList();
        int start = texts.stream().allMatch(text -> text.length() <= LONGEST_VALUE)
                ? 0
                : Math.max(0, sharedLength(texts) - LONGEST_VALUE / 4);
        return Stream.concat(
                        Stream.of(
                                subject.namespace().isEmpty() ? "-" : subject.namespace(),
                                subject.toString(),
                                conflict.field().toString()),
                        values.stream().map(value -> value.isMissingNode() ? "<none>" : excerpt(textOf(value), start)))
                .toList();
    }

    private static String textOf(JsonNode value) {
        return value.isTextual() && !value.asText().isEmpty() ? value.asText() : Json.compact(value);
    }

    /** Long values are shown from where they part. */
    private static int sharedLength(List<String> texts) {
        return texts.stream()
                .mapToInt(text ->
                        Arrays.mismatch(text.toCharArray(), texts.getFirst().toCharArray()))
                .filter(place -> place >= 0)
                .min()
                .orElse(0);
    }

    private static String excerpt(String text, int start) {
        int end = Math.min(text.length(), start + LONGEST_VALUE);
        return (start > 0 ? "..." : "") + text.substring(start, end) + (end < text.length() ? "..." : "");
    }

    public void printTree(Screen screen, OutputFormat format, Optional<String> undo) {
        ObjectNode json = Json.object().put("dryRun", table.dryRun());
        json.set("before", Results.of(window.before().snapshot()));
        json.set("after", Results.of(window.after().snapshot()));
        json.set("objects", Json.view(table.fates(), this::json));
        json.set("advice", Json.array(advice()));
        undo.ifPresent(command -> json.put("undo", command));
        format.render(() -> "", () -> Results.withErrors(json, errors()), screen::print);
    }

    private JsonNode json(Fate fate) {
        ObjectNode json = table.json(fate);
        Json.putUnlessEmpty(
                json, "diff", diffOf(fate).stream().map(line -> line + "\n").collect(joining()));
        return json.set("conflicts", Json.array(revert.conflictsOf(fate), conflict -> {
            ObjectNode entry = Json.object().put("field", conflict.field().toString());
            Iterator<JsonNode> values = valuesOf(fate.subject(), conflict).iterator();
            List.of("before", "after", "live")
                    .forEach(name -> values.next().asOptional().ifPresent(value -> entry.set(name, value)));
            return entry;
        }));
    }

    public String summary() {
        return (table.dryRun() ? "Nothing was changed. Between " : "Between ") + nameOf(window.before()) + " and "
                + nameOf(window.after()) + ": " + table.counts(Result.REVERTED) + ".";
    }

    private static String nameOf(ClusterState end) {
        OpenSnapshot snapshot = end.snapshot();
        return snapshot.built()
                ? "revision " + snapshot.head().revision()
                : snapshot.copy().isEmpty() ? "now" : snapshot.name();
    }

    public List<String> advice() {
        boolean changesSettings = table.fates().stream()
                .anyMatch(fate -> fate.result() == Result.REVERTED
                        && fate.subject().kind().is("ConfigMap", "Secret"));
        return Stream.concat(table.advice().stream(), Stream.of(RESTART).filter(_ -> changesSettings))
                .toList();
    }

    public List<Failure> errors() {
        return Stream.of(
                        window.before().snapshot().unlisted(),
                        window.after().snapshot().unlisted(),
                        table.errors())
                .flatMap(List::stream)
                .toList();
    }

    /** Whether anything was done, or held back, or is as it should be. */
    public boolean isPartlyDone() {
        return table.hasWritten() || table.has(Result.HELD) || table.has(Result.CONFLICT) || table.has(Result.EXISTS);
    }
}
