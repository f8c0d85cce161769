package io.etcdsnapshot.recover.window;

import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.database.Entry;
import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.journal.read.ChangeSearch;
import io.etcdsnapshot.journal.read.Reach;
import io.etcdsnapshot.kube.object.StoredObject;
import io.etcdsnapshot.recover.rule.Past;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.snapshot.Copy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/** The states that objects went through in a window: each write that the journal has, or else just the two ends. */
public final class Writes {
    /** @param isOneWrite whether nothing can have happened between the two */
    record Step(Optional<StoredObject> before, StoredObject after, boolean isOneWrite) {}

    private final Window window;
    private final Past before;
    private final Past after;
    private final List<Reach> reaches;
    private final Set<Subject> followed;
    private final Map<Key, Map<Long, Entry>> journaled = new HashMap<>();

    /** It reads the journal at once, for these subjects alone. The two pasts are of the window's ends. */
    public Writes(Window window, Past before, Past after, ChangeSearch journal, Collection<Subject> subjects) {
        this.window = window;
        this.before = before;
        this.after = after;
        Set<Key> keys = subjects.stream().map(this::keyOf).collect(toSet());
        // The revisions decide. The times only spare a search of the whole journal.
        Instant end = window.after().snapshot().time();
        journal.visit(
                keys::contains,
                window.before().snapshot().time().minus(Copy.CLOCK_TOLERANCE),
                journal.reaches().stream()
                        .map(reach -> reach.arrivalOf(end))
                        .reduce(end, BinaryOperator.maxBy(naturalOrder()))
                        .plus(Copy.CLOCK_TOLERANCE),
                change -> change,
                change -> {
                    if (change.revision() > window.firstRevision() && change.revision() <= window.lastRevision()) {
                        change.effect()
                                .value()
                                .ifPresent(entry -> journaled
                                        .computeIfAbsent(entry.key(), _ -> new TreeMap<>())
                                        .put(change.revision(), entry));
                    }
                    return true;
                });
        this.reaches = journal.failures().isEmpty() ? journal.reaches() : List.of();
        this.followed = Set.copyOf(subjects);
    }

    private Key keyOf(Subject subject) {
        return subject.key().under(window.after().prefix());
    }

    private NavigableMap<Long, Entry> writesOf(Subject subject) {
        var writes = new TreeMap<Long, Entry>(journaled.getOrDefault(keyOf(subject), Map.of()));
        after.entryOf(subject).ifPresent(last -> writes.put(last.revision(), last));
        return writes;
    }

    /** Oldest first. A write that cannot be read is part of the next step. */
    List<Step> stepsOf(Subject subject) {
        var steps = new ArrayList<Step>();
        Optional<StoredObject> last = before.storedAt(subject);
        long revision = window.firstRevision();
        boolean hasSkipped = false;
        for (Map.Entry<Long, Entry> write : writesOf(subject).entrySet()) {
            if (after.read(write.getValue()) instanceof StoredObject object) {
                boolean isRemade =
                        last.filter(old -> !old.uid().equals(object.uid())).isPresent();
                steps.add(new Step(
                        last,
                        object,
                        followed.contains(subject) && !hasSkipped && !isRemade && hasAll(revision, write.getKey())));
                last = Optional.of(object);
                revision = write.getKey();
                hasSkipped = false;
            } else {
                hasSkipped = true;
            }
        }
        return steps;
    }

    /** Whether the journal has each write of the window. */
    public boolean areAllKnown() {
        return hasAll(window.firstRevision(), window.lastRevision());
    }

    private boolean hasAll(long from, long to) {
        return reaches.stream().anyMatch(reach -> reach.firstRevision() <= from && to <= reach.lastRevision());
    }
}
