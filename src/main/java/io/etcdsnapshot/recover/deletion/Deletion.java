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
 * @param end {@link Instant#MAX} while it has not gone
 * @param lastEdit the last change before that which made it, or changed more than its status
 * @param labels empty if they are not known
 * @param routine whether a cluster deletes such objects all day, so that it is no sign of an accident
 */
record Deletion(
        Subject subject,
        Change start,
        Instant end,
        Optional<Change> lastEdit,
        Optional<Map<String, String>> labels,
        boolean routine) {
    static final Comparator<Change> IN_ORDER =
            Comparator.comparing(Change::time).thenComparingLong(Change::revision);

    boolean beganBefore(Change other) {
        return IN_ORDER.compare(start, other) < 0;
    }
}
