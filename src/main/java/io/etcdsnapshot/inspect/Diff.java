package io.etcdsnapshot.inspect;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.kube.object.Heartbeats;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.LabelSelector;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.object.StoredObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** What differs between two states. */
public final class Diff {

    private static final int MOST_FIELDS = 10;

    public enum Type {
        ADDED,
        REMOVED,
        CHANGED
    }

    /** For an object that changed, it has the first few paths that did. */
    public record Change(Type type, Key key, List<String> fields) {}

    /**
     * What to compare.
     *
     * @param selection absent if no kind or key was named; the namespace and the labels then narrow everything
     */
    public record Scope(Optional<Selection> selection, Optional<String> namespace, LabelSelector labels) {
        public boolean mayHold(Key key) {
            return selection.map(named -> named.mayHold(key)).orElse(true);
        }

        public boolean isByName() {
            return selection.filter(Selection::isByName).isPresent();
        }
    }

    private final ClusterState before;
    private final ClusterState after;
    private final KeyPrefix oldPrefix;
    private final KeyPrefix newPrefix;
    private final Scope scope;
    private final Comparison comparison;
    private final Gaps gaps;
    private final List<Change> changes = new ArrayList<>();

    /** Most changes are to the same few fields, and there may be a million of them. */
    private final Map<List<String>, List<String>> fieldLists = new HashMap<>();

    private boolean matched;

    public Diff(ClusterState before, ClusterState after, Scope scope, Comparison comparison, Gaps gaps) {
        this.before = before;
        this.after = after;
        // A side that has no kube-system to tell its prefix is taken to share the other's.
        this.oldPrefix = (before.isKubernetes() ? before : after).prefix();
        this.newPrefix = (after.isKubernetes() ? after : before).prefix();
        this.scope = scope;
        this.comparison = comparison;
        this.gaps = gaps;
    }

    /** In the order of their keys. */
    public List<Change> changes() {
        Function<KeyPrefix, Predicate<Key>> selected = selected();
        Predicate<Key> wasSelected = selected.apply(oldPrefix);
        Predicate<Key> isSelected = selected.apply(newPrefix);
        before.keys().forEach(old -> {
            if (wasSelected.test(old.key())) {
                matched = true;
                after.keys()
                        .find(counterpart(old.key(), oldPrefix, newPrefix))
                        .ifPresentOrElse(now -> compare(old, now), () -> add(Type.REMOVED, before, old));
            }
        });
        after.keys().forEach(now -> {
            if (!before.keys().has(counterpart(now.key(), newPrefix, oldPrefix)) && isSelected.test(now.key())) {
                matched = true;
                add(Type.ADDED, after, now);
            }
        });
        boolean byKind = scope.namespace().isPresent() || scope.selection().orElse(null) instanceof ObjectSelection;
        if (!matched && byKind && !before.isKubernetes()) {
            after.requireKubernetes();
        }
        changes.sort(comparing(Change::key));
        return changes;
    }

    /** Whether either side has anything of what was asked for. If not, "no differences" may come of a typing mistake. */
    public boolean hasMatched() {
        return matched;
    }

    /** False if the sides keep one object under two keys. A raw key is always compared with itself. */
    public boolean pairsEqualKeys() {
        return oldPrefix.equals(newPrefix) || scope.selection().orElse(null) instanceof Selection.RawKeys;
    }

    private Key counterpart(Key key, KeyPrefix from, KeyPrefix to) {
        return pairsEqualKeys() ? key : from.pathOf(key).map(to::key).orElse(key);
    }

    /** Empty for a key that is no object's. */
    public Optional<ObjectKey> objectOf(Change change) {
        return ObjectKey.of(change.type() == Type.REMOVED ? oldPrefix : newPrefix, change.key());
    }

    public Optional<Kind> kindOf(Change change) {
        return objectOf(change).map((change.type() == Type.REMOVED ? before : after).kinds()::of);
    }

    private Function<KeyPrefix, Predicate<Key>> selected() {
        if (scope.selection().isEmpty()) {
            return prefix -> key -> countsUnasked(prefix, key);
        }
        return switch (scope.selection().get()) {
            case Selection.RawKeys raw -> {
                raw.keys().stream()
                        .filter(_ -> raw.isByName())
                        .forEach(key -> requireSome(_ -> key::equals, "the key " + key));
                yield _ -> _ -> true;
            }
            case ObjectSelection objects -> {
                List<ObjectSelection.Resolved> terms = objects.resolve(before, after);
                terms.stream()
                        .filter(_ -> objects.isByName())
                        .forEach(
                                term -> requireSome(prefix -> ObjectKey.where(prefix, term::matches), term.toString()));
                yield prefix -> ObjectSelection.Resolved.anyOf(prefix, terms);
            }
        };
    }

    /** A mistyped name must not pass for "no differences". */
    private void requireSome(Function<KeyPrefix, Predicate<Key>> test, String wanted) {
        if (before.keys().sorted(test.apply(oldPrefix)).isEmpty()
                && after.keys().sorted(test.apply(newPrefix)).isEmpty()) {
            throw Failure.of("neither " + before.snapshot().name() + " nor "
                    + after.snapshot().name() + " has " + wanted);
        }
    }

    private boolean countsUnasked(KeyPrefix prefix, Key key) {
        Optional<ObjectKey> object = ObjectKey.of(prefix, key);
        boolean everything = comparison.full() || !(before.isKubernetes() || after.isKubernetes());
        if (!everything && Heartbeats.isHeartbeatKey(prefix, key)) {
            return false;
        } else if (object.isEmpty()) {
            return scope.namespace().isEmpty();
        }
        String namespace = object.get().directory().equals("namespaces")
                ? object.get().name()
                : object.get().namespace();
        return scope.namespace().map(namespace::equals).orElse(true);
    }

    private void add(Type type, ClusterState side, Entry entry) {
        if (scope.labels().isAny()
                || (side.mustBeDecoded(entry)
                        && gaps.note(side.read(entry))
                                .filter(this::hasTheLabels)
                                .isPresent())) {
            changes.add(new Change(type, entry.key(), List.of()));
        }
    }

    private void compare(Entry old, Entry now) {
        if (old.hasSameValueAs(now)) {
            return;
        } else if (!before.mustBeDecoded(old) || !after.mustBeDecoded(now)) {
            if (scope.labels().isAny()) {
                changes.add(new Change(Type.CHANGED, now.key(), List.of()));
            }
            return;
        }
        Optional<StoredObject> one = gaps.note(before.read(old));
        Optional<StoredObject> other = gaps.note(after.read(now));
        if (one.isEmpty() || other.isEmpty()) {
            changes.add(new Change(Type.CHANGED, now.key(), List.of("(cannot be read)")));
        } else if (hasTheLabels(one.get()) || hasTheLabels(other.get())) {
            List<String> fields = comparison.differences(one.get(), other.get()).stream()
                    .limit(MOST_FIELDS)
                    .toList();
            if (!fields.isEmpty()) {
                changes.add(new Change(Type.CHANGED, now.key(), fieldLists.computeIfAbsent(fields, same -> same)));
            }
        }
    }

    private boolean hasTheLabels(StoredObject object) {
        return scope.labels().matches(object.labels());
    }
}
