package io.etcdsnapshot.inspect;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.ObjectKey;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which of the kinds and names that were asked for have turned up in a window. Each may have come or gone in it, so only the end tells of a typing mistake. */
final class Sightings {
    private final ChangeScope scope;
    private final Map<String, Failure> unknownWords = new LinkedHashMap<>();
    private final Set<String> knownWords = new HashSet<>();
    private final Set<String> sought = new LinkedHashSet<>();
    private final Set<String> seen = new HashSet<>();

    /** For each name, or else for the whole scope, the test of its keys under the latest prefix. */
    private final Map<String, Predicate<Key>> tests = new HashMap<>();

    Sightings(ChangeScope scope) {
        this.scope = scope;
    }

    /** Returns what the scope's words mean in a state, and notes what that holds of them. */
    List<ObjectSelection.Resolved> lookInto(ClusterState state, Function<ObjectSelection.Term, List<Kind>> kinds) {
        List<ObjectSelection.Resolved> terms =
                scope.objects().map(objects -> objects.resolve(kinds)).orElse(List.of());
        for (ObjectSelection.Resolved term : terms) {
            if (term.term().isAll() || !term.kinds().isEmpty()) {
                knownWords.add(term.term().word());
            } else {
                unknownWords.computeIfAbsent(term.term().word(), word -> ObjectSelection.unknownKind(word, state));
            }
        }
        tests.clear();
        if (!scope.isByName()) {
            tests.put("", scope.keysUnder(state.prefix(), terms, state.isKubernetes()));
        } else if (scope.selection().orElseThrow() instanceof Selection.RawKeys raw) {
            raw.keys().forEach(key -> tests.put("the key " + key, key::equals));
        } else {
            terms.stream()
                    .filter(term -> knownWords.contains(term.term().word()))
                    .forEach(term -> tests.put(term.term().toString(), ObjectKey.where(state.prefix(), term::matches)));
        }
        sought.addAll(tests.keySet());
        if (!seen.containsAll(tests.keySet())) {
            state.keys().forEach(entry -> see(entry.key()));
        }
        return terms;
    }

    void see(Key key) {
        tests.forEach((name, test) -> {
            if (!seen.contains(name) && test.test(key)) {
                seen.add(name);
            }
        });
    }

    boolean hasSeenAny() {
        return !seen.isEmpty();
    }

    List<Failure> mistakes() {
        return Stream.concat(
                        unknownWords.entrySet().stream()
                                .filter(word -> !knownWords.contains(word.getKey()))
                                .map(Map.Entry::getValue),
                        sought.stream()
                                .filter(name -> scope.isByName() && !seen.contains(name))
                                .map(name -> Failure.of(
                                        name + " did not exist in that window", "check the name and the namespace")))
                .toList();
    }
}
