package io.etcdsnapshot.inspect;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;

import io.etcdsnapshot.backup.Point;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.journal.ChangeSearch;
import io.etcdsnapshot.kube.object.BuiltInKinds;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.Kinds;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.kube.object.Reading;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows objects through the journal. It reads them with the definitions and the keys of the newest base. */
public final class ObjectChanges implements AutoCloseable {
    /** An object that changes every few seconds would otherwise fill the screen for minutes. */
    public static final int MOST_STEPS = 1000;

    /** A deletion that has paused for longer than this is not followed further back. */
    private static final Duration LONGEST_PAUSE = Duration.ofHours(1);

    /**
     * One change of the object.
     *
     * @param fields those that differ from the version before, if the journal has that one too
     */
    public record Step(
            long revision,
            Instant time,
            boolean late,
            StoreId store,
            ObjectHistory.Event event,
            Optional<List<String>> fields) {}

    /**
     * The changes of one object, newest first.
     *
     * @param cut whether there are older ones, past the limit
     */
    public record Result(Optional<Key> key, List<Step> steps, boolean cut, List<Failure> failures) {}

    /** The change with which a deletion began, of the object itself or of what held it. */
    public record Deletion(Key key, long revision, Instant time) {
        public Point before() {
            return new Point.Revision(revision - 1, Optional.of(time));
        }
    }

    private record Version(ChangeSearch.Change change, Optional<StoredObject> object) {}

    private final ChangeSearch journal;
    private final Snapshots snapshots;
    private final Instant until;
    private @Nullable ClusterState base;

    public ObjectChanges(ChangeSearch journal, Snapshots snapshots) {
        this.journal = journal;
        this.snapshots = snapshots;
        this.until = snapshots.wanted().time().orElse(Instant.MAX);
    }

    private ClusterState base() {
        if (base == null) {
            ChangeSearch.NewestBase newest = journal.newestBase()
                    .orElseThrow(() -> journal.failures().stream()
                            .findFirst()
                            .orElse(Failure.of(
                                    "there is no journal of this cluster",
                                    "`etcd-snapshot history` shows the last snapshot that has an object")));
            base = ClusterState.of(
                    _ -> snapshots.reader().open(newest.store(), newest.copy()), _ -> false, snapshots.keys());
        }
        return base;
    }

    /** Empty if there is no journal. The selection names one object. */
    public Optional<Result> of(ObjectSelection selection, Comparison comparison, Gaps gaps) {
        if (journal.newestBase().isEmpty() && journal.failures().isEmpty()) {
            return Optional.empty();
        }
        var steps = new ArrayList<Step>();
        Attempt<Optional<Key>> key = Attempt.of(() -> {
            ObjectSelection.Term term = selection.terms().getFirst();
            Optional<Key> found = kindOf(term)
                    .map(kind -> kind.keyOf(
                                    selection.namespace().orElseThrow(),
                                    term.name().orElseThrow())
                            .key());
            found.ifPresent(at -> follow(at, comparison, gaps, steps));
            return found;
        });
        return Optional.of(new Result(
                key.value().flatMap(found -> found),
                steps.stream().limit(MOST_STEPS).toList(),
                steps.size() > MOST_STEPS,
                Stream.concat(key.failure().stream(), journal.failures().stream())
                        .distinct()
                        .toList()));
    }

    /** It holds two versions at a time, since each can be large. */
    private void follow(Key key, Comparison comparison, Gaps gaps, List<Step> steps) {
        var newer = new ArrayDeque<Version>();
        journal.visit(key::equals, Instant.MIN, until, change -> {
            var older = new Version(
                    change, change.effect().value().map(base()::read).flatMap(gaps::note));
            Optional.ofNullable(newer.poll())
                    .ifPresent(version -> steps.add(step(version, Optional.of(older), comparison)));
            newer.add(older);
            return steps.size() < MOST_STEPS;
        });
        newer.forEach(oldest -> steps.add(step(oldest, Optional.empty(), comparison)));
    }

    private static Step step(Version version, Optional<Version> before, Comparison comparison) {
        ChangeSearch.Change change = version.change();
        Revision.Effect effect = change.effect();
        ObjectHistory.Event event = effect.value().isEmpty()
                ? ObjectHistory.Event.DELETED
                : effect.version() == 1 ? ObjectHistory.Event.CREATED : ObjectHistory.Event.CHANGED;
        // Across a gap, the version before it in the journal may not be the one that it replaced.
        Optional<List<String>> fields = before.filter(
                        older -> older.change().effect().version() == effect.version() - 1)
                .flatMap(Version::object)
                .flatMap(old -> version.object().map(object -> comparison.differences(old, object)));
        return new Step(change.revision(), change.time(), change.late(), change.store(), event, fields);
    }

    /** A definition that has been deleted since is in the journal, because a deletion writes it once more. */
    private Optional<Kind> kindOf(ObjectSelection.Term term) {
        List<Kind> known = base().kinds().called(term.word());
        List<Kind> kinds = known.isEmpty() ? new Kinds(this::journaledDefinitions).called(term.word()) : known;
        return kinds.size() == 1 ? Optional.of(kinds.getFirst()) : Optional.empty();
    }

    private void journaledDefinitions(Consumer<Reading> visitor) {
        var seen = new HashSet<Key>();
        journal.visit(key -> key.startsWith(ClusterState.DEFINITIONS), Instant.MIN, Instant.MAX, change -> {
            change.effect()
                    .value()
                    .filter(entry -> seen.add(entry.key()))
                    .map(base()::read)
                    .ifPresent(visitor);
            return true;
        });
    }

    /** Where the last deletion of the named objects began, or that of a whole namespace. Of several, it is the earliest. */
    public Deletion deletionOf(ObjectSelection selection) {
        String namespace = selection.namespace().orElse("");
        List<Deletion> each = selection.isByName()
                ? selection.terms().stream()
                        .map(term -> lastDeletion(
                                kindOf(term).orElseThrow(() -> ObjectSelection.unknownKind(term.word(), base())),
                                namespace,
                                term.name().orElseThrow()))
                        .toList()
                : List.of(lastDeletion(BuiltInKinds.named("Namespace"), "", namespace));
        return Collections.min(each, comparing(Deletion::time).thenComparingLong(Deletion::revision));
    }

    private Deletion lastDeletion(Kind kind, String namespace, String name) {
        ObjectKey object = kind.keyOf(namespace, name);
        var _ = base();
        ChangeSearch.Change start = startOf(newest(object.key(), Instant.MIN, until, this::isDeleting)
                .orElseThrow(() -> Failure.of(
                        "the journal has no deletion of " + kind.qualified() + " " + name
                                + (object.namespace().isEmpty() ? "" : " in the namespace " + namespace),
                        "`etcd-snapshot history` shows what it has, and which snapshots hold the object")));
        // What goes with its namespace or its definition can be put back only from before that began to go.
        Stream<ObjectKey> holders = Stream.concat(
                Stream.of(BuiltInKinds.named("Namespace").keyOf("", namespace)).filter(_ -> kind.namespaced()),
                Stream.of(BuiltInKinds.named("CustomResourceDefinition").keyOf("", kind.resource()))
                        .filter(_ -> !kind.isBuiltIn()));
        ChangeSearch.Change first = holders.flatMap(holder -> deletingBefore(holder.key(), start).stream())
                .map(this::startOf)
                .min(comparingLong(ChangeSearch.Change::revision))
                .orElse(start);
        return new Deletion(first.effect().key(), first.revision(), first.time());
    }

    /** An object with finalizers or a grace period is first marked, and written several times before it goes. */
    private ChangeSearch.Change startOf(ChangeSearch.Change last) {
        return Stream.iterate(
                        Optional.of(last),
                        Optional::isPresent,
                        later -> deletingBefore(last.effect().key(), later.orElseThrow()))
                .flatMap(Optional::stream)
                .toList()
                .getLast();
    }

    /** The key's last change before another, if that left it marked for deletion. */
    private Optional<ChangeSearch.Change> deletingBefore(Key key, ChangeSearch.Change later) {
        return newest(
                        key,
                        later.time().minus(LONGEST_PAUSE),
                        later.time(),
                        change -> change.revision() < later.revision())
                .filter(change -> change.effect().value().isPresent() && isDeleting(change));
    }

    private Optional<ChangeSearch.Change> newest(
            Key key, Instant from, Instant to, Predicate<ChangeSearch.Change> test) {
        var found = new ArrayList<ChangeSearch.Change>();
        journal.visit(key::equals, from, to, change -> !(test.test(change) && found.add(change)));
        // What could not be read may hold a newer one.
        journal.failures().stream().findFirst().ifPresent(failure -> {
            throw Failure.of(
                    "the deletion cannot be found for certain: " + failure.problem(),
                    "choose a store with --store, or the moment with --at",
                    failure);
        });
        return found.stream().findFirst();
    }

    private boolean isDeleting(ChangeSearch.Change change) {
        return change.effect()
                .value()
                .map(base()::read)
                .map(reading -> reading instanceof StoredObject object
                        && object.metadata().hasNonNull("deletionTimestamp"))
                .orElse(true);
    }

    @Override
    public void close() {
        if (base != null) {
            base.close();
        }
    }
}
