package io.etcdsnapshot.inspect;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Entry;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;

/**
 * The objects that a selection finds in a snapshot, none of which has been read yet.
 *
 * @param items in the order of the selection's terms, and then of their keys
 * @param missing the names that match nothing
 */
public record Found(List<ObjectSelection.Resolved> terms, List<Entry> items, List<Failure> missing) {
    public static Found in(ClusterState state, ObjectSelection selection) {
        List<ObjectSelection.Resolved> terms = selection.resolve(state);
        List<Entry> candidates = state.keys().sorted(ObjectSelection.Resolved.anyOf(state.prefix(), terms));
        if (candidates.isEmpty()) {
            state.requireKubernetes();
        }
        var items = new LinkedHashSet<Entry>();
        var missing = new ArrayList<Failure>();
        for (ObjectSelection.Resolved term : terms) {
            List<Entry> matching = candidates.stream()
                    .filter(entry -> term.matches(state.objectAt(entry.key()).orElseThrow()))
                    .toList();
            items.addAll(matching);
            if (matching.isEmpty() && selection.isByName()) {
                missing.add(term.notFoundIn(state));
            }
        }
        return new Found(terms, List.copyOf(items), missing);
    }

    /** Whether Secrets were asked for by their kind, and did not merely come with everything else. */
    public boolean asksForSecrets() {
        return terms.stream().anyMatch(term -> term.names("Secret"));
    }
}
