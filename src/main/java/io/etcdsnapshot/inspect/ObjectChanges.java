package io.etcdsnapshot.inspect;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.Revision;
import io.etcdsnapshot.journal.read.ChangeSearch;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.snapshot.StoreId;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The changes of one object in the journal.
 *
 * @param steps newest first
 * @param cut whether there are older ones, past the limit
 * @param unbroken false if the journal has a gap, or has stopped
 */
public record ObjectChanges(
        Optional<Key> key, List<Step> steps, boolean cut, boolean unbroken, List<Failure> failures) {
    /** An object that changes every few seconds would otherwise fill the screen for minutes. */
    private static final int MOST_STEPS = 1000;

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

    private record Version(ChangeSearch.Change change, Optional<StoredObject> object) {}

    /** Empty if there is no journal. The selection names one object. */
    public static Optional<ObjectChanges> of(
            JournalReader reader, ObjectSelection selection, Comparison comparison, Gaps gaps) {
        ChangeSearch journal = reader.changes();
        if (journal.newestBase().isEmpty() && journal.failures().isEmpty()) {
            return Optional.empty();
        }
        ObjectSelection.Term term = selection.terms().getFirst();
        Attempt<Optional<Key>> lookUp = Attempt.of(() -> reader.kindOf(term)
                .map(kind -> kind.keyOf(
                                selection.namespace().orElseThrow(), term.name().orElseThrow())
                        .under(reader.base().prefix())));
        Optional<Key> key = lookUp.value().flatMap(found -> found);
        List<Step> steps = key.map(at -> follow(reader, at, comparison, gaps)).orElse(List.of());
        return Optional.of(new ObjectChanges(
                key,
                steps.stream().limit(MOST_STEPS).toList(),
                steps.size() > MOST_STEPS,
                journal.isUnbroken(),
                Stream.concat(lookUp.failure().stream(), journal.failures().stream())
                        .distinct()
                        .toList()));
    }

    /** It holds two versions at a time, since each can be large. */
    private static List<Step> follow(JournalReader reader, Key key, Comparison comparison, Gaps gaps) {
        var steps = new ArrayList<Step>();
        var newer = new ArrayDeque<Version>();
        reader.changes().visit(key::equals, Instant.MIN, reader.until(), change -> change, change -> {
            var older = new Version(change, reader.read(change).flatMap(gaps::note));
            Optional.ofNullable(newer.poll())
                    .ifPresent(version -> steps.add(step(version, Optional.of(older), comparison)));
            newer.add(older);
            return steps.size() < MOST_STEPS;
        });
        newer.forEach(oldest -> steps.add(step(oldest, Optional.empty(), comparison)));
        return steps;
    }

    private static Step step(Version version, Optional<Version> before, Comparison comparison) {
        ChangeSearch.Change change = version.change();
        Revision.Effect effect = change.effect();
        ObjectHistory.Event event = effect.value().isEmpty()
                ? ObjectHistory.Event.DELETED
                : effect.version() == 1 ? ObjectHistory.Event.CREATED : ObjectHistory.Event.CHANGED;
        // Across a gap, the version before it in the journal may not be the one that it replaced. kine counts no
        // further than 2.
        Optional<List<String>> fields = before.filter(
                        older -> older.change().effect().version() == effect.version() - 1
                                || (effect.version() == 2
                                        && older.change().effect().version() == 2))
                .flatMap(Version::object)
                .flatMap(old -> version.object().map(object -> comparison.differences(old, object)));
        return new Step(change.revision(), change.time(), change.late(), change.store(), event, fields);
    }
}
