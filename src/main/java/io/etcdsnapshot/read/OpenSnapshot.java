package io.etcdsnapshot.read;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.DatabaseHead;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.snapshot.Copy;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A snapshot that has been verified, and can be read at random until it is closed.
 *
 * @param copy absent if it came straight from etcd
 * @param keys those that were stored with it, if an identity opens them
 * @param unlisted stores that could not be listed, and so may hold something newer
 */
public record OpenSnapshot(
        Optional<Copy> copy,
        Instant time,

        Database database,
        Supplier<Optional<KeyBundle>> keys,
        List<Failure> unlisted,
        Runnable release)
        implements AutoCloseable {
    /** The word for the running cluster, where a command takes that for a snapshot. */
    public static final String LIVE = "live";

    public DatabaseHead head() {
        try {
            return DatabaseHead.of(database.source(), database.size());
        } catch (IOException e) {
            throw Failure.cannot("read", name(), e);
        }
    }

    public String name() {
        return copy.map(stored -> stored.name().toString()).orElse(LIVE);
    }

    @Override
    public void close() {
        release.run();
    }
}
