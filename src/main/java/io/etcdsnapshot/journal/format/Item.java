package io.etcdsnapshot.journal.format;

import io.etcdsnapshot.database.Revision;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** One thing that a segment holds. Times are in whole milliseconds, each rounded to the side on which it stays true. */
public sealed interface Item {
    /** etcd had committed this revision by this time, at which it reached us. */
    record Arrival(Revision revision, Instant time) implements Item {
        public Arrival {
            time = time.plusNanos(999_999).truncatedTo(ChronoUnit.MILLIS);
        }
    }

    /** All that etcd had committed by this time comes before the mark. */
    record Mark(Instant until) implements Item {
        public Mark {
            until = until.truncatedTo(ChronoUnit.MILLIS);
        }
    }
}
