package io.etcdsnapshot.cli.output;

import static java.util.Comparator.comparing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.difflib.UnifiedDiffUtils;
import io.etcdsnapshot.cli.output.Screen.Colour;
import io.etcdsnapshot.inspect.Comparison;
import io.etcdsnapshot.inspect.Gaps;
import io.etcdsnapshot.inspect.Transition;
import io.etcdsnapshot.inspect.Transition.Side;
import io.etcdsnapshot.kube.object.SecretValues;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.text.Text;
import io.etcdsnapshot.text.YamlText;
import java.util.ArrayList;
import java.util.List;

/** The two values of one key, as the lines of a unified diff: an object as YAML, and any other value as it is. */
public record UnifiedDiff(Comparison comparison, boolean showsSecrets, Gaps gaps) {
    private static final int CONTEXT = 3;

    List<String> of(Transition transition) {
        List<String> old = lines(transition.before(), transition.after(), "before");
        List<String> now = lines(transition.after(), transition.before(), "after");
        return of(label(transition.before()), old, label(transition.after()), now);
    }

    static List<String> of(String oldLabel, List<String> old, String newLabel, List<String> now) {
        return removalsFirst(
                UnifiedDiffUtils.generateUnifiedDiff(oldLabel, newLabel, old, LineDiff.of(old, now), CONTEXT));
    }

    /** As one text, for JSON. */
    String text(Transition transition) {
        return String.join("\n", of(transition)) + "\n";
    }

    void print(Transition transition, Screen screen) {
        print(of(transition), screen);
    }

    static void print(List<String> lines, Screen screen) {
        for (int i = 0; i < lines.size(); i++) {
            String line = Text.printable(lines.get(i));
            String painted = i < 2
                    ? screen.paint(Colour.BOLD, line)
                    : switch (line.charAt(0)) {
                        case '@' -> screen.paint(Colour.CYAN, line);
                        case '-' -> screen.paint(Colour.RED, line);
                        case '+' -> screen.paint(Colour.GREEN, line);
                        default -> line;
                    };
            screen.print(painted + "\n");
        }
    }

    /** The library mixes the two within a run of changed lines, where readers expect the old lines and then the new. */
    private static List<String> removalsFirst(List<String> lines) {
        var ordered = new ArrayList<>(lines);
        for (int start = 0, end = 0; end <= lines.size(); end++) {
            if (end == lines.size()
                    || !(lines.get(end).startsWith("-") || lines.get(end).startsWith("+"))) {
                ordered.subList(start, end).sort(comparing(line -> line.startsWith("+")));
                start = end + 1;
            }
        }
        return ordered;
    }

    private static String label(Side side) {
        return side.entry().isPresent() ? side.source() + ":" + side.key() : "/dev/null";
    }

    private List<String> lines(Side side, Side other, String word) {
        if (side.entry().isEmpty()) {
            return List.of();
        } else if (!side.mustBeDecoded()) {
            byte[] value = side.entry().get().value(Integer.MAX_VALUE);
            return Text.ofUtf8(value)
                    .map(text -> List.of(text.split("\n", -1)))
                    .orElseGet(
                            () -> List.of("<" + Text.count(value.length, "byte") + " of binary data, " + word + ">"));
        }
        return side.object(gaps)
                .map(object -> YamlText.of(formOf(object, other, word)).lines().toList())
                .orElse(List.of("<cannot be read, " + word + ">"));
    }

    private JsonNode formOf(StoredObject object, Side other, String word) {
        ObjectNode form = comparison.formOf(object);
        return showsSecrets || !object.isSecret()
                ? form
                : SecretValues.masked(form, other.object(gaps).orElse(object).tree(), word);
    }
}
