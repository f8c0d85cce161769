package io.etcdsnapshot.records;

import io.etcdsnapshot.kube.ServerNames;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A record as the API server has it.
 *
 * @param holder its storage label, or empty if it has none
 * @param since when the object was made
 * @param deleted when its deletion was asked for, if a finalizer is holding that up
 */
public record StoredRecord(
        String name,
        String uid,
        String holder,
        SnapshotRecord content,
        Instant since,
        Optional<Instant> deleted,
        List<String> finalizers) {
    /** How long a working controller may take to let a deleted record go. */
    private static final Duration FINALIZER_GRACE = Duration.ofMinutes(1);

    public boolean awaitsController() {
        return deleted.isPresent() && finalizers.contains(ServerNames.FINALIZER);
    }

    /** A correction leaves the metadata that it knows nothing of. */
    StoredRecord correctedTo(SnapshotRecord wanted) {
        SnapshotRecord merged = wanted.metadata().isEmpty() ? wanted.withMetadata(content.metadata()) : wanted;
        return new StoredRecord(name, uid, wanted.holder(), merged, since, deleted, finalizers);
    }

    /** Without the server's finalizer, and with all the others. */
    StoredRecord released() {
        return new StoredRecord(
                name,
                uid,
                holder,
                content,
                since,
                deleted,
                finalizers.stream()
                        .filter(other -> !other.equals(ServerNames.FINALIZER))
                        .toList());
    }

    public boolean isStuck(Instant now) {
        return awaitsController() && deleted.orElseThrow().plus(FINALIZER_GRACE).isBefore(now);
    }
}
