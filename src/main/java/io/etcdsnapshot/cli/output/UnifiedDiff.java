package io.etcdsnapshot.cli.output;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import com.github.difflib.algorithm.myers.MyersDiffWithLinearSpace;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.Comparison;
import io.etcdsnapshot.inspect.Gaps;
import io.etcdsnapshot.kube.object.SecretValues;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The two values of one key, as the lines of a unified diff: an object as YAML, and any other value as it is. */
public record UnifiedDiff(
        ClusterState before, ClusterState after, Comparison comparison, boolean showsSecrets, Gaps gaps) {
    private static final int CONTEXT = 3;

    /** The search for the shortest diff takes time with the square of the lines that differ. */
    private static final int MOST_DIFFERING_LINES = 20_000;

    List<String> of(Key key) {
        List<String> old = lines(before, after, key, "before");
        List<String> now = lines(after, before, key, "after");
        Set<String> known = new HashSet<>(old);
        if (now.stream().filter(not(known::contains)).count() > MOST_DIFFERING_LINES && !old.isEmpty()) {
            return List.of(key + " differs in more than " + MOST_DIFFERING_LINES + " lines; `get` prints each side");
        }
        return removalsFirst(UnifiedDiffUtils.generateUnifiedDiff(
                label(before, key),
                label(after, key),
                old,
                DiffUtils.diff(old, now, new MyersDiffWithLinearSpace<>()),
                CONTEXT));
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

    private static String label(ClusterState side, Key key) {
        return side.keys().has(key) ? side.snapshot().name() + ":" + key : "/dev/null";
    }

    private List<String> lines(ClusterState side, ClusterState other, Key key, String word) {
        Optional<Entry> entry = side.keys().find(key);
        if (entry.isEmpty()) {
            return List.of();
        } else if (!side.mustBeDecoded(entry.get())) {
            byte[] value = entry.get().value(Integer.MAX_VALUE);
            return Text.ofUtf8(value)
                    .map(text -> List.of(text.split("\n", -1)))
                    .orElseGet(
                            () -> List.of("<" + Text.count(value.length, "byte") + " of binary data, " + word + ">"));
        }
        return gaps.note(side.read(entry.get()))
                .map(object -> YamlText.of(formOf(object, other, word)).lines().toList())
                .orElse(List.of("<cannot be read, " + word + ">"));
    }

    private JsonNode formOf(StoredObject object, ClusterState other, String word) {
        ObjectNode form = comparison.formOf(object);
        if (showsSecrets || !object.isSecret()) {
            return form;
        }
        Optional<StoredObject> theirs =
                other.keys().find(object.key()).map(other::read).flatMap(gaps::note);
        return SecretValues.masked(form, theirs.orElse(object).tree(), word);
    }
}
