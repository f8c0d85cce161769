package io.etcdsnapshot.inspect;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.Snapshot;
import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.journal.read.ChangeSearch;
import io.etcdsnapshot.journal.read.Reach;
import io.etcdsnapshot.kube.object.Kind;
import io.etcdsnapshot.read.Opener;
import io.etcdsnapshot.read.Point;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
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

    /** It has matched if there is anything of what was asked for, changed or not. */
    public record Result(List<Part> parts, boolean matched, List<Failure> failures) {}

    /** A state that can be opened. That gives nothing if it turns out to be of another cluster. */
    private record Known(Instant time, Supplier<Optional<ClusterState>> open) {}

    private final Snapshots snapshots;
    private final JournalReader journal;
    private final List<Reach> reaches;
    private final ChangeScope scope;
    private final Gaps gaps;
    private final Consumer<Change> taker;

    private final List<Part> parts = new ArrayList<>();
    private final List<Failure> failures = new ArrayList<>();
    private final Map<String, Optional<Failure>> doubtsOfWords = new LinkedHashMap<>();
    private @Nullable NavigableMap<Instant, Known> known;
    private boolean matched;

    /** The taker gets the changes, oldest first. */
    public Timeline(Snapshots snapshots, JournalReader journal, ChangeScope scope, Gaps gaps, Consumer<Change> taker) {
        this.snapshots = snapshots;
        this.journal = journal;
        this.reaches = journal.changes().reaches();
        this.scope = scope;
        this.gaps = gaps;
        this.taker = taker;
    }

    /** Both ends are part of the window. */
    public Result run(Instant from, Instant to) {
        Instant reached = from;
        for (Reach reach : reaches) {
            if (reach.from().isBefore(to) && (reach.to().isAfter(from) || reach.isUpToDate())) {
                compare(reached, reach.from());
                follow(reach, Collections.max(List.of(from, reach.from())), Collections.min(List.of(to, reach.to())));
                reached = reach.isUpToDate() ? to : reach.to();
            }
        }
        compare(reached, to);
        doubtsOfWords
                .values()
                .forEach(doubt -> doubt.ifPresent(unknown -> {
                    throw unknown;
                }));
        return new Result(
                parts,
                matched,
                Stream.concat(journal.changes().failures().stream(), failures.stream())
                        .distinct()
                        .toList());
    }

    private void follow(Reach reach, Instant from, Instant to) {
        Optional<ClusterState> opened = open(momentAt(Collections.max(List.of(reach.from(), from.minusMillis(1)))));
        try (ClusterState start = opened.orElse(null)) {
            if (start == null || start.snapshot().head().revision() < reach.firstRevision()) {
                parts.add(new Part(Source.NONE, from, to));
                return;
            }
            List<ObjectSelection.Resolved> terms = resolve(start, term -> {
                List<Kind> kinds = start.kinds().called(term.word());
                return kinds.isEmpty() ? journal.kindsOf(term) : kinds;
            });
            Predicate<Key> selected = scope.keysUnder(start.prefix(), terms, start.isKubernetes());
            try (var spool = new ChangeSpool(snapshots.scratchFile())) {
                // The state may be older than was asked for, and then has to be brought up to the window.
                journal.changes()
                        .visit(selected, start.snapshot().time(), reach.arrivalOf(to), spool::hold, spool::add);
                play(spool, start, from, to);
            }
            matched = matched || start.keys().hasAny(selected);
            parts.add(new Part(Source.JOURNAL, Collections.min(List.of(from, to)), to));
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
            matched = true;
            Key key = change.effect().key();
            ChangeSpool.Held earlier = last.put(key, held);
            if (!change.time().isBefore(from) && !change.earliest().isAfter(to)) {
                Optional<Entry> old = earlier == null ? start.keys().find(key) : spool.valueOf(earlier);
                var transition = new Transition(sideOf(start, key, old), sideOf(start, key, spool.valueOf(held)));
                if (transition.last().entry().isPresent()) {
                    transition
                            .fields(scope.comparison(), scope.labels(), gaps)
                            .ifPresent(fields -> hand(
                                    change.earliest(),
                                    change.time(),
                                    Optional.of(change.revision()),
                                    transition,
                                    fields));
                }
            }
        }
    }

    private static Transition.Side sideOf(ClusterState reader, Key key, Optional<Entry> entry) {
        return new Transition.Side(
                reader, entry.map(value -> "revision-" + value.revision()).orElse(""), key, entry);
    }

    /** Each state with the next, from the last before this stretch to the first after it. */
    private void compare(Instant from, Instant to) {
        if (!from.isBefore(to)) {
            return;
        }
        Iterator<Known> later = known().tailMap(from, false).values().iterator();
        Optional<ClusterState> held = known().headMap(from, true).reversed().values().stream()
                .map(this::open)
                .filter(Optional::isPresent)
                .findFirst()
                .map(Optional::get);
        Instant reached = from;
        try {
            while (reached.isBefore(to) && later.hasNext()) {
                Known next = later.next();
                if (held.isEmpty() && !next.time().isBefore(to)) {
                    break;
                }
                Optional<ClusterState> opened = open(next);
                if (opened.isPresent()) {
                    try (ClusterState before = held.orElse(null)) {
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
            held.ifPresent(ClusterState::close);
        }
        if (reached.isBefore(to)) {
            parts.add(new Part(Source.NONE, reached, to));
        }
    }

    private Part compare(ClusterState before, ClusterState after) {
        var part = new Part(
                Source.SNAPSHOTS, before.snapshot().time(), after.snapshot().time());
        var diff = new Diff(before, after, scope, gaps);
        List<Diff.Change> changes =
                diff.changesOf(resolve(after, term -> ObjectSelection.kindsIn(List.of(before, after), term)));
        matched |= diff.hasMatched();
        Function<Diff.Change, Optional<Long>> revision = change -> change.type() == Transition.Type.REMOVED
                ? Optional.empty()
                : after.keys().lastRevisionOf(change.key());
        changes.stream()
                .map(change -> Map.entry(change, revision.apply(change)))
                .sorted(comparing(each -> each.getValue().orElse(Long.MAX_VALUE)))
                .forEach(each -> hand(
                        part.from(),
                        part.to(),
                        each.getValue(),
                        diff.transitionOf(each.getKey()),
                        each.getKey().fields()));
        return part;
    }

    private void hand(
            Instant earliest, Instant time, Optional<Long> revision, Transition transition, List<String> fields) {
        taker.accept(new Change(
                earliest, time, revision, transition, fields, transition.managers(scope.comparison(), gaps)));
    }

    /** A kind may have come or gone in the window, so a word is unknown only if it is so throughout. */
    private List<ObjectSelection.Resolved> resolve(
            ClusterState state, Function<ObjectSelection.Term, List<Kind>> kinds) {
        return scope.objects()
                .map(objects -> objects.resolve(term -> {
                    List<Kind> found = kinds.apply(term);
                    if (found.isEmpty()) {
                        doubtsOfWords.putIfAbsent(
                                term.word(), Optional.of(ObjectSelection.unknownKind(term.word(), state)));
                    } else {
                        doubtsOfWords.put(term.word(), Optional.empty());
                    }
                    return found;
                }))
                .orElse(List.of());
    }

    /** The snapshots, and the two ends of each of the journal's reaches. The stores are listed only if these are needed. */
    private NavigableMap<Instant, Known> known() {
        if (known == null) {
            var all = new TreeMap<Instant, Known>();
            Opener.Shelf shelf = snapshots.opener().shelf(snapshots.wanted(), true);
            failures.addAll(shelf.unlisted());
            for (Snapshot stored : shelf.snapshots()) {
                stored.best()
                        .name()
                        .time()
                        .ifPresent(time -> all.putIfAbsent(
                                time,
                                new Known(
                                        time,
                                        () -> shelf.open()
                                                .apply(stored)
                                                .map(open -> ClusterState.of(
                                                        _ -> open, scope::mayHold, snapshots.keys())))));
            }
            reaches.stream()
                    .flatMap(reach -> Stream.of(reach.from(), reach.to()))
                    .forEach(time -> all.put(time, momentAt(time)));
            known = all;
        }
        return known;
    }

    private Known momentAt(Instant time) {
        return new Known(
                time,
                () -> Optional.of(snapshots.at(new Point.Time(time, false)).open("latest", scope::mayHold)));
    }

    private Optional<ClusterState> open(Known state) {
        Attempt<Optional<ClusterState>> opened = Attempt.of(state.open());
        opened.failure().ifPresent(failures::add);
        return opened.value().orElse(Optional.empty());
    }
}
