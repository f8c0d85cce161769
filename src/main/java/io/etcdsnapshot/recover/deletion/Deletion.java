package io.etcdsnapshot.recover.deletion;

import io.etcdsnapshot.journal.read.ChangeSearch.Change;
import io.etcdsnapshot.recover.rule.Subject;
import java.time.Instant;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;

/**
 * One deletion of one object. One with finalizers or a grace period is first marked, and written several times before it goes.
 *
 * @param end empty while it has not gone
 * @param beganEarlier whether it was marked already where we began to read, so that the start is not the true one
 * @param lastEdit the last change before that which made it, or changed more than its status
 * @param labels empty if they are not known
 * @param routine whether a cluster deletes such objects all day, so that it is no sign of an accident
 */
record Deletion(
        Subject subject,
        Change start,
        Optional<Instant> end,
        boolean beganEarlier,
        Optional<Change> lastEdit,
        Optional<Map<String, String>> labels,
        boolean routine) {
    static final Comparator<Change> IN_ORDER =
            Comparator.comparing(Change::time).thenComparingLong(Change::revision);

    boolean beganBefore(Change other) {
        return IN_ORDER.compare(start, other) < 0;
    }

    boolean wasEditedAfter(Change other) {
        return lastEdit.filter(edit -> IN_ORDER.compare(edit, other) > 0).isPresent();
    }

    /** When it went, or else when it began to. */
    Instant time() {
        return end.orElse(start.time());
    }

    boolean wasUnderWayAt(Change other) {
        return beganBefore(other)
                && end.map(time -> !time.isBefore(other.time())).orElse(true);
    }
}
