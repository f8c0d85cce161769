package io.etcdsnapshot.inspect;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.kube.object.LabelSelector;
import io.etcdsnapshot.kube.object.ManagedFields;
import io.etcdsnapshot.kube.object.StoredObject;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** One key's two values, of which at least one is there. */
public record Transition(Side before, Side after) {
    private static final int MOST_FIELDS = 10;

    public enum Type {
        ADDED,
        REMOVED,
        CHANGED
    }

    /**
     * The key on one side, which may not have it.
     *
     * @param state has the keys and the definitions with which to read the entry
     * @param source what the entry is from, in a word
     */
    public record Side(ClusterState state, String source, Key key, Optional<Entry> entry) {
        static Side of(ClusterState state, Key key) {
            return of(state, key, state.keys().find(key));
        }

        static Side of(ClusterState state, Key key, Optional<Entry> entry) {
            return new Side(state, state.name(), key, entry);
        }

        public boolean mustBeDecoded() {
            return entry.filter(state::mustBeDecoded).isPresent();
        }

        /** Empty if there is none, or if it cannot be read. */
        public Optional<StoredObject> object(Gaps gaps) {
            return entry.filter(state::mustBeDecoded).map(state::read).flatMap(gaps::note);
        }
    }

    public Type type() {
        return before.entry.isEmpty() ? Type.ADDED : after.entry.isEmpty() ? Type.REMOVED : Type.CHANGED;
    }

    /** The later one that has a value. */
    public Side last() {
        return after.entry.isPresent() ? after : before;
    }

    /** The first few paths that differ. It is empty if this does not count as a change of an object with those labels. */
    Optional<List<String>> fields(Comparison comparison, LabelSelector labels, Gaps gaps) {
        Predicate<StoredObject> selected = object -> labels.matches(object.labels());
        if (type() != Type.CHANGED) {
            return labels.isAny() || last().object(gaps).filter(selected).isPresent()
                    ? Optional.of(List.of())
                    : Optional.empty();
        } else if (before.entry.orElseThrow().hasSameValueAs(after.entry.orElseThrow())) {
            return Optional.empty();
        } else if (!before.mustBeDecoded() || !after.mustBeDecoded()) {
            return labels.isAny() ? Optional.of(List.of()) : Optional.empty();
        }
        Optional<StoredObject> old = before.object(gaps);
        Optional<StoredObject> now = after.object(gaps);
        if (old.isEmpty() || now.isEmpty()) {
            return Optional.of(List.of("(cannot be read)"));
        } else if (!selected.test(old.get()) && !selected.test(now.get())) {
            return Optional.empty();
        }
        return Optional.of(comparison.differences(old.get(), now.get()).stream()
                        .limit(MOST_FIELDS)
                        .toList())
                .filter(not(List::isEmpty));
    }

    /** The field managers that made the change, as far as the object tells. Nothing tells who deleted one. */
    List<String> managers(Comparison comparison, boolean isOneWrite, Gaps gaps) {
        Optional<StoredObject> now = after.object(gaps);
        Optional<StoredObject> old = before.object(gaps);
        if (now.isEmpty() || old.isPresent() != before.entry.isPresent()) {
            return List.of();
        }
        return isOneWrite
                ? ManagedFields.writersOf(old, now.get(), comparison::formOf, comparison.full())
                : ManagedFields.ownersOfChanges(old, now.get(), comparison::formOf);
    }
}
