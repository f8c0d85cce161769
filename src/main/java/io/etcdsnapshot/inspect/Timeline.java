package io.etcdsnapshot.inspect;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.Snapshot;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.journal.format.Period;
import io.etcdsnapshot.journal.read.ChangeSearch;
import io.etcdsnapshot.journal.read.Reach;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.read.Opener;
import io.etcdsnapshot.read.Point;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every change in a window of time. It comes from the journal, and where that has none, from comparing the states around it. */
public final class Timeline {
    /**
     * One change. Its values can be read only until the next is handed over.
     *
     * @param earliest when it may have happened, which is before its time unless the journal saw it happen
     * @param revision absent for a deletion that only a comparison shows
     */
    public record Change(
            Instant earliest,
            Instant time,
            Optional<Long> revision,
            Transition transition,
            List<String> fields,
            List<String> managers) {}

    public enum Source {
        JOURNAL,
        /** Only the states at its two ends are known. */
        SNAPSHOTS,
        NONE
    }

    /** A part of the window, and what tells of it. One of snapshots may reach beyond the window. */
    public record Part(Source source, Instant from, Instant to) {}

    /**
     * How the search has gone.
     *
     * @param parts oldest first
     * @param matched whether there is anything of what was asked for, changed or not
     * @param lastHeard the end of the journal, if that seems to run on
     */
    public record Result(List<Part> parts, boolean matched, Optional<Instant> lastHeard, List<Failure> failures) {}

    /** A state that can be opened. That gives nothing if it turns out to be of another cluster. */
    private record Known(Instant time, Supplier<Optional<ClusterState>> open) {}

    private record Opened(Instant time, ClusterState state) implements AutoCloseable {
        @Override
        public void close() {
            state.close();
        }
    }

    private final Snapshots snapshots;
    private final JournalReader journal;
    private final List<Reach> reaches;
    private final ChangeScope scope;
    private final Gaps gaps;
    private final Consumer<Change> taker;

    private final List<Part> parts = new ArrayList<>();
    private final List<Failure> failures = new ArrayList<>();
    private final Sightings sightings;
    private @Nullable NavigableMap<Instant, Known> known;

    /** The taker gets the changes, oldest first. */
    public Timeline(Snapshots snapshots, JournalReader journal, ChangeScope scope, Gaps gaps, Consumer<Change> taker) {
        this.snapshots = snapshots;
        this.journal = journal;
        this.reaches = journal.changes().reaches();
        this.scope = scope;
        this.sightings = new Sightings(scope);
        this.gaps = gaps;
        this.taker = taker;
    }

    /** Both ends are part of the window. */
    public Result run(Instant from, Instant to) {
        Instant reached = from;
        for (Reach reach : reaches) {
            if (reach.from().isBefore(to) && reach.to().isAfter(from)) {
                bridge(reached, reach.from());
                reached = Collections.min(List.of(to, reach.to()));
                Instant start = Collections.max(List.of(from, reach.from()));
                parts.add(new Part(follow(reach, start, to) ? Source.JOURNAL : Source.NONE, start, reached));
            }
        }
        bridge(reached, to);
        return new Result(
                parts,
                sightings.hasSeenAny(),
                journal.changes().lastHeardIfRunning(),
                Stream.of(journal.changes().failures(), failures, sightings.mistakes())
                        .flatMap(List::stream)
                        .distinct()
                        .toList());
    }

    /** Returns whether it could. The reach's last changes may have arrived after its last mark, which is its end. */
    private boolean follow(Reach reach, Instant from, Instant to) {
        Instant before = Collections.max(List.of(reach.from(), from.minusMillis(1)));
        Optional<ClusterState> opened = open(momentAt(before, new Point.Time(before, false)));
        try (ClusterState start = opened.orElse(null)) {
            if (start == null || start.snapshot().head().revision() < reach.firstRevision()) {
                return false;
            }
            List<ObjectSelection.Resolved> terms = sightings.lookInto(start, term -> {
                List<Kind> kinds = start.kinds().called(term.word());
                return kinds.isEmpty() ? journal.kindsOf(term) : kinds;
            });
            Predicate<Key> selected = scope.keysUnder(start.prefix(), terms, start.isKubernetes());
            try (var spool = new ChangeSpool(snapshots.scratchFile())) {
                // The state may be older than was asked for, and then has to be brought up to the window.
                journal.changes()
                        .visit(
                                selected,
                                start.snapshot().time(),
                                reach.arrivalOf(
                                        Collections.min(List.of(to, reach.to().plus(Period.EXACT_WITHIN)))),
                                spool::hold,
                                held -> held.change().revision() > reach.lastRevision() || spool.add(held));
                play(spool, start, from, to);
            }
            return true;
        }
    }

    private void play(ChangeSpool spool, ClusterState start, Instant from, Instant to) {
        long first = start.snapshot().head().revision();
        var last = new HashMap<Key, ChangeSpool.Held>();
        for (ChangeSpool.Held held : spool.oldestFirst()) {
            ChangeSearch.Change change = held.change();
            if (change.revision() <= first) {
                continue;
            }
            Key key = change.effect().key();
            sightings.see(key);
            ChangeSpool.Held earlier = last.put(key, held);
            if (!change.time().isBefore(from) && !change.earliest().isAfter(to)) {
                Optional<Entry> old = earlier == null ? start.keys().find(key) : spool.valueOf(earlier);
                var transition = new Transition(sideOf(start, key, old), sideOf(start, key, spool.valueOf(held)));
                if (transition.last().entry().isPresent()) {
                    transition
                            .fields(scope.comparison(), scope.labels(), gaps)
                            .ifPresent(fields -> taker.accept(new Change(
                                    change.earliest(),
                                    change.time(),
                                    Optional.of(change.revision()),
                                    transition,
                                    fields,
                                    transition.managers(scope.comparison(), true, gaps))));
                }
            }
        }
    }

    private static Transition.Side sideOf(ClusterState reader, Key key, Optional<Entry> entry) {
        return new Transition.Side(
                reader, entry.map(value -> "revision-" + value.revision()).orElse(""), key, entry);
    }

    /** Compares each state with the next, from the last before this stretch to the first after it. */
    private void bridge(Instant from, Instant to) {
        if (!from.isBefore(to)) {
            return;
        }
        Iterator<Known> later = known().tailMap(from, false).values().iterator();
        Optional<Opened> held = later.hasNext()
                ? firstThatOpens(known().headMap(from, true).reversed().values())
                : Optional.empty();
        Instant reached = from;
        try {
            while (reached.isBefore(to) && later.hasNext()) {
                Known next = later.next();
                Optional<Opened> opened =
                        held.isEmpty() && !next.time().isBefore(to) ? Optional.empty() : firstThatOpens(List.of(next));
                if (opened.isPresent()) {
                    try (Opened before = held.orElse(null)) {
                        held = opened;
                        parts.add(
                                before == null
                                        ? new Part(Source.NONE, reached, next.time())
                                        : compare(before, opened.get()));
                    }
                    reached = next.time();
                }
            }
        } finally {
            held.ifPresent(Opened::close);
        }
        if (reached.isBefore(to)) {
            parts.add(new Part(Source.NONE, reached, to));
        }
    }

    private Optional<Opened> firstThatOpens(Collection<Known> states) {
        for (Known each : states) {
            Optional<ClusterState> state = open(each);
            if (state.isPresent()) {
                return Optional.of(new Opened(each.time(), state.get()));
            }
        }
        return Optional.empty();
    }

    private Part compare(Opened earlier, Opened later) {
        ClusterState before = earlier.state();
        ClusterState after = later.state();
        var part = new Part(Source.SNAPSHOTS, earlier.time(), later.time());
        var diff = new Diff(before, after, scope, gaps);
        Function<ObjectSelection.Term, List<Kind>> kinds =
                term -> ObjectSelection.kindsIn(List.of(before, after), term);
        var _ = sightings.lookInto(before, kinds);
        List<Diff.Change> changes = diff.changesOf(sightings.lookInto(after, kinds));
        Function<Diff.Change, Optional<Long>> revision = change -> change.type() == Transition.Type.REMOVED
                ? Optional.empty()
                : after.keys().lastRevisionOf(change.key());
        changes.stream()
                .map(change -> Map.entry(change, revision.apply(change)))
                .sorted(comparing(each -> each.getValue().orElse(Long.MAX_VALUE)))
                .forEach(each -> {
                    Transition transition = diff.transitionOf(each.getKey());
                    taker.accept(new Change(
                            part.from(),
                            part.to(),
                            each.getValue(),
                            transition,
                            each.getKey().fields(),
                            transition.managers(scope.comparison(), false, gaps)));
                });
        return part;
    }

    /** The snapshots, and the two ends of each of the journal's reaches. The stores are listed only if these are needed. */
    private NavigableMap<Instant, Known> known() {
        if (known == null) {
            var all = new TreeMap<Instant, Known>();
            Opener.Shelf shelf = snapshots.opener().shelf(snapshots.wanted(), true);
            failures.addAll(shelf.unlisted());
            for (Snapshot stored : shelf.snapshots()) {
                Optional<Instant> time = stored.best().name().time().filter(not(this::isInAReach));
                time.ifPresent(taken -> all.putIfAbsent(taken, new Known(taken, () -> stateOf(shelf, stored))));
            }
            // By revision, since for a time an older state would stand in if that one were damaged.
            for (Reach reach : reaches) {
                all.put(
                        reach.to(),
                        momentAt(reach.to(), new Point.Revision(reach.lastRevision(), Optional.of(reach.to()))));
                all.put(
                        reach.from(),
                        momentAt(reach.from(), new Point.Revision(reach.firstRevision(), Optional.of(reach.from()))));
            }
            known = all;
        }
        return known;
    }

    /** A snapshot is dated to the nearest second, so one at the very end of a reach may be on either side of that. */
    private boolean isInAReach(Instant time) {
        return reaches.stream()
                .anyMatch(reach -> reach.from().isBefore(time.plusMillis(500))
                        && reach.to().isAfter(time.minusMillis(500)));
    }

    private Optional<ClusterState> stateOf(Opener.Shelf shelf, Snapshot stored) {
        return shelf.open().apply(stored).map(open -> ClusterState.of(_ -> open, scope::mayHold, snapshots.keys()));
    }

    private Known momentAt(Instant time, Point point) {
        return new Known(time, () -> Optional.of(snapshots.at(point).open("latest", scope::mayHold)));
    }

    private Optional<ClusterState> open(Known state) {
        Attempt<Optional<ClusterState>> opened = Attempt.of(state.open());
        opened.failure().ifPresent(failures::add);
        return opened.value().orElse(Optional.empty());
    }
}
