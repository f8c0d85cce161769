package io.etcdsnapshot.read;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.DatabaseHead;
import io.etcdsnapshot.format.Checksum;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.scratch.ScratchFile;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Suspicion;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A snapshot that has been verified, and can be read at random until it is closed.
 *
 * @param source the copy that it came from, with all that speaks against that; absent if it came straight from etcd
 * @param built whether it was built from a journal or a log, so that no store has it
 * @param keys those that were stored with it, if an identity opens them
 * @param unlisted stores that could not be listed, and so may hold something newer
 */
public record OpenSnapshot(
        Optional<Verification.Intact> source,
        Instant time,
        ReadableCopy.Content content,
        boolean built,
        Supplier<Optional<KeyBundle>> keys,
        List<PassedOver> passedOver,
        List<Failure> unlisted)
        implements AutoCloseable {
    /** The word for the running cluster, where a command takes that for a snapshot. */
    public static final String LIVE = "live";

    public Verification.Intact verified() {
        return source.orElseThrow();
    }

    public Optional<Copy> copy() {
        return source.map(Verification.Intact::copy);
    }

    public String name() {
        return copy().map(stored -> stored.name().toString()).orElse(LIVE);
    }

    public List<Suspicion> suspicions() {
        return verified().summary().suspicions();
    }

    /** As a plain file. */
    public long size() {
        return verified().summary().fingerprint().database().size() + Checksum.LENGTH;
    }

    public Database database() {
        return content.database().orElseThrow();
    }

    /** Of one that was opened to be restored or downloaded. */
    public ScratchFile file() {
        return content.scratch().orElseThrow();
    }

    public DatabaseHead head() {
        return database().head();
    }

    OpenSnapshot withKeys(Supplier<Optional<KeyBundle>> others) {
        return new OpenSnapshot(source, time, content, built, others, passedOver, unlisted);
    }

    /** The same, for someone who will close it while its owner still needs it. */
    public OpenSnapshot lent() {
        return new OpenSnapshot(
                source,
                time,
                new ReadableCopy.Content(content.database(), content.scratch(), () -> {}),
                built,
                keys,
                passedOver,
                unlisted);
    }

    @Override
    public void close() {
        content.release().run();
    }
}
