package io.etcdsnapshot.inspect;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.inspect.Transition.Side;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.ObjectKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/** What differs between two states. It is for one use. */
public final class Diff {
    /** For an object that changed, it has the first few paths that did. */
    public record Change(Transition.Type type, Key key, List<String> fields) {}

    private final ClusterState before;
    private final ClusterState after;
    private final KeyPrefix oldPrefix;
    private final KeyPrefix newPrefix;
    private final ChangeScope scope;
    private final Gaps gaps;
    private final List<Change> changes = new ArrayList<>();

    /** Most changes are to the same few fields, and there may be a million of them. */
    private final Map<List<String>, List<String>> fieldLists = new HashMap<>();

    private boolean matched;

    public Diff(ClusterState before, ClusterState after, ChangeScope scope, Gaps gaps) {
        this.before = before;
        this.after = after;
        // A side that has no kube-system to tell its prefix is taken to share the other's.
        this.oldPrefix = (before.isKubernetes() ? before : after).prefix();
        this.newPrefix = (after.isKubernetes() ? after : before).prefix();
        this.scope = scope;
        this.gaps = gaps;
    }

    /** In the order of their keys. Each kind and each name has to be known to one of the sides. */
    public List<Change> changes() {
        List<ObjectSelection.Resolved> terms =
                scope.objects().map(objects -> objects.resolve(before, after)).orElse(List.of());
        if (scope.isByName()) {
            terms.forEach(term -> requireSome(prefix -> ObjectKey.where(prefix, term::matches), term.toString()));
            if (scope.selection().orElseThrow() instanceof Selection.RawKeys raw) {
                raw.keys().forEach(key -> requireSome(_ -> key::equals, "the key " + key));
            }
        }
        List<Change> found = changesOf(terms);
        if (!matched && (scope.namespace().isPresent() || !terms.isEmpty()) && !before.isKubernetes()) {
            after.requireKubernetes();
        }
        return found;
    }

    /** As above, for a caller that has more than these two states in which to find them. */
    List<Change> changesOf(List<ObjectSelection.Resolved> terms) {
        boolean ofKubernetes = before.isKubernetes() || after.isKubernetes();
        Predicate<Key> wasSelected = scope.keysUnder(oldPrefix, terms, ofKubernetes);
        Predicate<Key> isSelected = scope.keysUnder(newPrefix, terms, ofKubernetes);
        before.keys().forEach(old -> {
            if (wasSelected.test(old.key())) {
                weigh(
                        Side.of(before, old.key(), Optional.of(old)),
                        Side.of(after, counterpart(old.key(), oldPrefix, newPrefix)));
            }
        });
        after.keys().forEach(now -> {
            Key oldKey = counterpart(now.key(), newPrefix, oldPrefix);
            if (!before.keys().has(oldKey) && isSelected.test(now.key())) {
                weigh(Side.of(before, oldKey, Optional.empty()), Side.of(after, now.key(), Optional.of(now)));
            }
        });
        changes.sort(comparing(Change::key));
        return changes;
    }

    private void weigh(Side old, Side now) {
        matched = true;
        var transition = new Transition(old, now);
        transition
                .fields(scope.comparison(), scope.labels(), gaps)
                .map(fields -> new Change(
                        transition.type(), transition.last().key(), fieldLists.computeIfAbsent(fields, same -> same)))
                .ifPresent(changes::add);
    }

    /** Whether either side has anything of what was asked for. If not, "no differences" may come of a typing mistake. */
    public boolean hasMatched() {
        return matched;
    }

    /** The two values that a change is between. */
    public Transition transitionOf(Change change) {
        Key key = change.key();
        return change.type() == Transition.Type.REMOVED
                ? new Transition(Side.of(before, key), Side.of(after, counterpart(key, oldPrefix, newPrefix)))
                : new Transition(Side.of(before, counterpart(key, newPrefix, oldPrefix)), Side.of(after, key));
    }

    /** The sides may keep one object under two keys. A raw key is always compared with itself. */
    private Key counterpart(Key key, KeyPrefix from, KeyPrefix to) {
        return from.equals(to) || scope.selection().orElse(null) instanceof Selection.RawKeys
                ? key
                : from.pathOf(key).map(to::key).orElse(key);
    }

    /** Empty for a key that is no object's. */
    public Optional<ObjectKey> objectOf(Change change) {
        return ObjectKey.of(change.type() == Transition.Type.REMOVED ? oldPrefix : newPrefix, change.key());
    }

    public Optional<Kind> kindOf(Change change) {
        return objectOf(change).map((change.type() == Transition.Type.REMOVED ? before : after).kinds()::of);
    }

    /** A mistyped name must not pass for "no differences". */
    private void requireSome(Function<KeyPrefix, Predicate<Key>> test, String wanted) {
        if (before.keys().sorted(test.apply(oldPrefix)).isEmpty()
                && after.keys().sorted(test.apply(newPrefix)).isEmpty()) {
            throw Failure.of("neither " + before.name() + " nor " + after.name() + " has " + wanted);
        }
    }
}
