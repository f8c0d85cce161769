package io.etcdsnapshot.inspect;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.LabelSelector;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.object.StoredObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** What differs between two states. */
public final class Diff {
    private static final Pattern SERVERS_NOTES =
            Pattern.compile("compact_rev_key|/registry/(ranges|masterleases|peerserverleases)/.*|(k3s|rke2)/.*");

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
        this.scope = scope;
        this.comparison = comparison;
        this.gaps = gaps;
    }

    /** In the order of their keys. */
    public List<Change> changes() {
        Predicate<Key> selected = selected();
        before.keys().forEach(old -> {
            if (selected.test(old.key())) {
                matched = true;
                after.keys()
                        .find(old.key())
                        .ifPresentOrElse(now -> compare(old, now), () -> add(Type.REMOVED, before, old));
            }
        });
        after.keys().forEach(now -> {
            if (!before.keys().has(now.key()) && selected.test(now.key())) {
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

    /** Empty for a key that is no object's. */
    public Optional<Kind> kindOf(Change change) {
        return ObjectKey.of(change.key()).map((change.type() == Type.REMOVED ? before : after).kinds()::of);
    }

    private Predicate<Key> selected() {
        if (scope.selection().isEmpty()) {
            return this::countsUnasked;
        }
        return switch (scope.selection().get()) {
            case Selection.RawKeys raw -> {
                raw.keys().stream()
                        .filter(_ -> raw.isByName())
                        .forEach(key -> requireSome(key::equals, "the key " + key));
                yield _ -> true;
            }
            case ObjectSelection objects -> {
                List<ObjectSelection.Resolved> terms = objects.resolve(before, after);
                terms.stream()
                        .filter(_ -> objects.isByName())
                        .forEach(term -> requireSome(ObjectKey.where(term::matches), term.toString()));
                yield ObjectSelection.Resolved.anyOf(terms);
            }
        };
    }

    /** A mistyped name must not pass for "no differences". */
    private void requireSome(Predicate<Key> test, String wanted) {
        if (before.keys().sorted(test).isEmpty() && after.keys().sorted(test).isEmpty()) {
            throw Failure.of("neither " + before.snapshot().name() + " nor "
                    + after.snapshot().name() + " has " + wanted);
        }
    }

    private boolean countsUnasked(Key key) {
        Optional<ObjectKey> object = ObjectKey.of(key);
        boolean everything = comparison.full() || !(before.isKubernetes() || after.isKubernetes());
        if (object.isEmpty()) {
            return scope.namespace().isEmpty()
                    && (everything || !SERVERS_NOTES.matcher(key.toString()).matches());
        }
        String directory = object.get().directory();
        String namespace = directory.equals("namespaces")
                ? object.get().name()
                : object.get().namespace();
        return scope.namespace().map(namespace::equals).orElse(true)
                && (everything || !(directory.equals("leases") || directory.equals("events")));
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
                changes.add(new Change(Type.CHANGED, old.key(), List.of()));
            }
            return;
        }
        Optional<StoredObject> one = gaps.note(before.read(old));
        Optional<StoredObject> other = gaps.note(after.read(now));
        if (one.isEmpty() || other.isEmpty()) {
            changes.add(new Change(Type.CHANGED, old.key(), List.of("(cannot be read)")));
        } else if (hasTheLabels(one.get()) || hasTheLabels(other.get())) {
            List<String> fields = comparison.differences(one.get(), other.get()).stream()
                    .limit(MOST_FIELDS)
                    .toList();
            if (!fields.isEmpty()) {
                changes.add(new Change(Type.CHANGED, old.key(), fieldLists.computeIfAbsent(fields, same -> same)));
            }
        }
    }

    private boolean hasTheLabels(StoredObject object) {
        return scope.labels().matches(object.labels());
    }
}
