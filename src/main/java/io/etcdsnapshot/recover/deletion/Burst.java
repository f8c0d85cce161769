package io.etcdsnapshot.recover.deletion;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.journal.read.ChangeSearch.Change;
import io.etcdsnapshot.recover.rule.Subject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Deletions that have followed each other closely, as those of one command do. It grows back in time from its last ones. */
final class Burst {
    /** Tools that delete in waves pause for a few seconds, and a namespace's controller waits five before it begins. */
    static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

    /** A deletion that took longer was stuck, and its end tells nothing of who asked for it. */
    private static final Duration LONGEST_WAIT = Duration.ofHours(1);

    private final List<Deletion> members = new ArrayList<>();
    private final Set<Subject> holders = new HashSet<>();
    private Change start;
    private Deletion lastEdited;
    private Optional<Deletion> cutOff = Optional.empty();

    /** There is at least one last deletion. */
    Burst(List<Deletion> last, List<Deletion> all) {
        start = last.getFirst().start();
        lastEdited = last.getFirst();
        last.forEach(this::add);
        Change end = last.stream().map(Deletion::start).max(Deletion.IN_ORDER).orElseThrow();
        for (Deletion deletion : all.stream()
                .sorted(comparing(Deletion::start, Deletion.IN_ORDER).reversed())
                .toList()) {
            if (deletion.beganBefore(end)) {
                consider(deletion);
            } else if (!deletion.routine() && last.stream().anyMatch(holder -> tookAlong(holder, deletion))) {
                add(deletion);
            }
        }
    }

    private static boolean tookAlong(Deletion holder, Deletion held) {
        return held.subject().holders().contains(holder.subject()) && holder.wasUnderWayAt(held.start());
    }

    private void consider(Deletion deletion) {
        if (holders.contains(deletion.subject()) && deletion.wasUnderWayAt(start)) {
            // What goes with its namespace or its definition can be put back only from before that began to go.
            add(deletion);
        } else if (!deletion.routine() && !deletion.beganBefore(start)) {
            add(deletion);
        } else if (!deletion.routine() && cutOff.isEmpty() && adjoins(deletion)) {
            if (lastEdited.wasEditedAfter(deletion.start())) {
                cutOff = Optional.of(deletion);
            } else {
                add(deletion);
            }
        }
    }

    private boolean adjoins(Deletion deletion) {
        Instant asked = deletion.start().time();
        Instant last = deletion.time().isAfter(asked.plus(LONGEST_WAIT)) ? asked : deletion.time();
        return !last.plus(LONGEST_PAUSE).isBefore(start.time());
    }

    private void add(Deletion deletion) {
        members.add(deletion);
        holders.addAll(deletion.subject().holders());
        if (deletion.beganBefore(start)) {
            start = deletion.start();
        }
        if (deletion.lastEdit()
                .filter(Predicate.not(lastEdited::wasEditedAfter))
                .isPresent()) {
            lastEdited = deletion;
        }
    }

    Change start() {
        return start;
    }

    long objects() {
        return members.stream().map(Deletion::subject).distinct().count();
    }

    /** Whether its true start may lie before the time from which the journal was read. */
    boolean mayReachBackTo(Instant from) {
        return !start.time().minus(LONGEST_PAUSE).isAfter(from)
                || members.stream().anyMatch(Deletion::beganEarlier);
    }

    /** A deletion that is close enough too, but to go back before which would lose an edit of a later one's object. */
    Optional<Deletion> cutOff() {
        return cutOff.filter(deletion -> deletion.beganBefore(start));
    }

    /** Those whose last edit is lost all the same, since a name or a holder has taken us further back. */
    Stream<Deletion> editedSince() {
        return members.stream().filter(deletion -> deletion.wasEditedAfter(start));
    }
}
