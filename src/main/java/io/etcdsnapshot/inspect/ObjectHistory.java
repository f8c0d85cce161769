package io.etcdsnapshot.inspect;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.Snapshot;
import io.etcdsnapshot.database.DatabaseHead;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.read.Opener;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.snapshot.Summary;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Follows one object through the stored snapshots. */
public final class ObjectHistory {
    public enum Event {
        /** The snapshot before does not have it. */
        CREATED,
        CHANGED,
        UNCHANGED,
        /** There is nothing to compare it with: no snapshot before, or no way to decode it. */
        PRESENT,
        /** The snapshot before has it. */
        DELETED,
        ABSENT,
        /** The snapshot could not be read. */
        UNKNOWN
    }

    /**
     * The object in one snapshot.
     *
     * @param revision its resourceVersion there, if it is there
     * @param fields those that changed since the snapshot before
     * @param read false if the snapshot was not fetched, because a later one's revisions tell what it holds
     */
    public record Step(Copy copy, Event event, Optional<Long> revision, List<String> fields, boolean read) {}

    /** The steps are newest first. The key is absent if no snapshot knows the kind. */
    public record Result(Optional<Key> key, List<Step> steps, List<Failure> failures) {}

    /** The object is absent if it is not there, or cannot be read. */
    private record Sighting(
            Copy copy, boolean known, Optional<Long> revision, Optional<StoredObject> object, boolean read) {}

    /** From one revision to another, the object was as it is in this sighting. */
    private record Span(Sighting sighting, long from, long to, String clusterId, List<Member> members) {
        /** Only a good snapshot from one of these same members counts its revisions alike. */
        Optional<Span> reaching(Snapshot older) {
            return older.copies().stream()
                    .flatMap(copy -> Attempt.of(copy::summary).value().orElse(Optional.empty()).stream())
                    .findFirst()
                    .filter(summary -> summary.suspicions().isEmpty()
                            && summary.origin().cluster().uid().orElse("").equals(clusterId)
                            && members.stream().anyMatch(member -> isNamed(member, summary.member())))
                    .flatMap(Summary::state)
                    .map(Summary.State::revision)
                    .filter(revision -> from <= revision && revision <= to)
                    .map(revision -> new Span(
                            new Sighting(older.best().copy(), true, sighting.revision(), sighting.object(), false),
                            from,
                            revision,
                            clusterId,
                            members));
        }

        private static boolean isNamed(Member member, String hex) {
            return hex.replaceFirst("^0+", "").equals(Long.toHexString(member.id()));
        }
    }

    private final Snapshots snapshots;
    private final ObjectSelection selection;
    private final Comparison comparison;
    private final Gaps gaps;
    private final List<Failure> failures = new ArrayList<>();
    private Optional<Key> key = Optional.empty();
    private Optional<Failure> unknownKind = Optional.empty();
    private Optional<Failure> notFound = Optional.empty();
    private Optional<Span> span = Optional.empty();

    /** The selection names one object, in one namespace. */
    public ObjectHistory(Snapshots snapshots, ObjectSelection selection, Comparison comparison, Gaps gaps) {
        this.snapshots = snapshots;
        this.selection = selection;
        this.comparison = comparison;
        this.gaps = gaps;
    }

    /**
     * Unless it is to read all, it fetches only those snapshots of which a later one does not tell.
     *
     * @param mayBeInNone whether it is no error if no snapshot has the object, or if there is none
     */
    public Result run(boolean readAll, boolean mayBeInNone) {
        Opener.Shelf shelf = snapshots.opener().shelf(snapshots.wanted(), mayBeInNone);
        failures.addAll(shelf.unlisted());
        var sightings = new ArrayList<Sighting>();
        for (Snapshot stored : shelf.snapshots()) {
            span = span.filter(_ -> !readAll && stored.best().file().isEmpty())
                    .flatMap(known -> known.reaching(stored));
            span.map(Span::sighting).or(() -> look(shelf, stored)).ifPresent(sightings::add);
        }
        if (!mayBeInNone
                && failures.isEmpty()
                && sightings.stream().allMatch(sighting -> sighting.revision().isEmpty())) {
            throw notFound.or(() -> unknownKind).orElseGet(() -> Failure.of("there is no snapshot of this cluster"));
        }
        return new Result(key, steps(sightings), failures);
    }

    private Optional<Sighting> look(Opener.Shelf shelf, Snapshot stored) {
        try {
            return shelf.open().apply(stored).map(snapshot -> {
                try (ClusterState state = ClusterState.of(_ -> snapshot, selection::mayHold, snapshots.keys())) {
                    return look(stored.best().copy(), state);
                }
            });
        } catch (Failure e) {
            if (e.kind() == Failure.Kind.USAGE) {
                throw e;
            }
            failures.add(e);
            return Optional.of(new Sighting(stored.best().copy(), false, Optional.empty(), Optional.empty(), true));
        }
    }

    private Sighting look(Copy copy, ClusterState state) {
        ObjectSelection.Term term = selection.terms().getFirst();
        List<Kind> kinds = state.kinds().called(term.word());
        if (kinds.size() != 1) {
            unknownKind = unknownKind.or(() -> Optional.of(ObjectSelection.unknownKind(term.word(), state)));
            return new Sighting(copy, true, Optional.empty(), Optional.empty(), true);
        }
        Key at = kinds.getFirst()
                .keyOf(selection.namespace().orElseThrow(), term.name().orElseThrow())
                .under(state.prefix());
        key = key.or(() -> Optional.of(at));
        notFound = notFound.or(() -> Optional.of(Failure.of(
                "no snapshot has " + selection.resolve(state).getFirst(),
                kinds.getFirst().namespaced() ? "check the name, and give its namespace with -n" : "check the name")));
        Optional<Entry> entry = state.keys().find(at);
        var sighting = new Sighting(
                copy, true, entry.map(Entry::revision), entry.map(state::read).flatMap(gaps::note), true);
        DatabaseHead head = state.snapshot().head();
        long since = state.keys().lastRevisionOf(at).orElse(head.compacted());
        // A restore abandons some revisions, and their numbers are then used again.
        span = head.showsARestore()
                ? Optional.empty()
                : Optional.of(new Span(sighting, since, head.revision(), state.clusterId(), head.members()));
        return sighting;
    }

    private List<Step> steps(List<Sighting> newestFirst) {
        var steps = new ArrayList<Step>();
        Optional<Sighting> earlier = Optional.empty();
        for (Sighting now : newestFirst.reversed()) {
            steps.add(step(earlier, now));
            earlier = now.known() ? Optional.of(now) : earlier;
        }
        return steps.reversed();
    }

    private Step step(Optional<Sighting> earlier, Sighting now) {
        boolean wasThere = earlier.flatMap(Sighting::revision).isPresent();
        Optional<List<String>> fields = earlier.flatMap(Sighting::object)
                .flatMap(old -> now.object().map(object -> comparison.differences(old, object)));
        Event event;
        if (!now.known()) {
            event = Event.UNKNOWN;
        } else if (now.revision().isEmpty()) {
            event = wasThere ? Event.DELETED : Event.ABSENT;
        } else if (earlier.isPresent() && !wasThere) {
            event = Event.CREATED;
        } else {
            event = fields.map(paths -> paths.isEmpty() ? Event.UNCHANGED : Event.CHANGED)
                    .orElse(Event.PRESENT);
        }
        return new Step(now.copy(), event, now.revision(), fields.orElse(List.of()), now.read());
    }
}
