package io.etcdsnapshot.database;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Every change that a datastore makes from some revision on, and now and then how far it has come. It is for one thread. */
public interface Watch extends AutoCloseable {
    /** The most that one revision may hold, which is about a million deletions. */
    int LARGEST_REVISION = 128 << 20;

    Duration PROBE_INTERVAL = Duration.ofSeconds(1);

    sealed interface News {}

    /** Whole revisions, in the order in which they came. */
    record Changes(List<Revision> revisions, Instant arrival) implements News {}

    /** Whatever the cluster had committed when it was asked is in this revision or an earlier one. */
    record Reached(long revision, Instant asked) implements News {}

    /** Nothing more can be had from this watch, or from another. */
    enum Lost implements News {
        COMPACTED,
        TOO_LARGE
    }

    /** Waits up to the limit, and may be back empty sooner. */
    Optional<News> next(Duration limit);

    /** While it is, all that its source has given is of one history. Any thread may ask. */
    boolean isOpen();

    @Override
    void close();
}
