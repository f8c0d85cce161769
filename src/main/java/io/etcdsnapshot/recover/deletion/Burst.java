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
import java.util.stream.Stream;

/**
 * Deletions that have followed each other closely, as those of one command do.
 *
 * @param deletions oldest first, and without the routine ones
 * @param cutOff a deletion that is close enough too, but to go back before which would lose an edit of a later one's object
 */
record Burst(List<Deletion> deletions, Optional<Deletion> cutOff) {
    /** Tools that delete in waves pause for a few seconds, and a namespace's controller waits five before it begins. */
    static final Duration LONGEST_PAUSE = Duration.ofSeconds(10);

    Change start() {
        return deletions.getFirst().start();
    }

    /** The one that ends with these deletions, of which there is at least one. */
    static Burst endingIn(List<Deletion> last, List<Deletion> all) {
        Change start = last.stream().map(Deletion::start).min(Deletion.IN_ORDER).orElseThrow();
        Change end = last.stream().map(Deletion::start).max(Deletion.IN_ORDER).orElseThrow();
        var members = new ArrayList<Deletion>();
        var holders = new HashSet<Subject>();
        Optional<Change> newestEdit = Optional.empty();
        Optional<Deletion> cutOff = Optional.empty();
        for (Deletion deletion : all.stream()
                .sorted(comparing(Deletion::start, Deletion.IN_ORDER).reversed())
                .toList()) {
            boolean earlier = deletion.beganBefore(start);
            // What goes with its namespace or its definition can be put back only from before that began to go.
            boolean holds =
                    holders.contains(deletion.subject()) && !deletion.end().isBefore(start.time());
            if (Deletion.IN_ORDER.compare(deletion.start(), end) > 0
                    || (deletion.routine() && !holds && !last.contains(deletion))) {
                continue;
            } else if (earlier && !holds) {
                if (cutOff.isPresent() || !adjoins(deletion, start.time())) {
                    continue;
                } else if (newestEdit.filter(deletion::beganBefore).isPresent()) {
                    cutOff = Optional.of(deletion);
                    continue;
                }
            }
            start = earlier ? deletion.start() : start;
            members.add(deletion);
            holders.addAll(deletion.subject().holders());
            newestEdit = Stream.concat(newestEdit.stream(), deletion.lastEdit().stream())
                    .max(Deletion.IN_ORDER);
        }
        Change first = start;
        return new Burst(members.reversed(), cutOff.filter(deletion -> deletion.beganBefore(first)));
    }

    /** One that is stuck may have been so for weeks, and counts only by when it began. */
    private static boolean adjoins(Deletion deletion, Instant start) {
        Instant last = deletion.end().equals(Instant.MAX) ? deletion.start().time() : deletion.end();
        return !last.plus(LONGEST_PAUSE).isBefore(start);
    }
}
