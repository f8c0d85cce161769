package io.etcdsnapshot.cluster;

import io.etcdsnapshot.snapshot.Snapshot;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.support.Failure;
import java.util.List;
import java.util.Map;

/**
 * What this run did, which no listing can tell.
 *
 * @param records for what it saved or failed to save
 */
public record News(List<SnapshotRecord> records, List<Snapshot> deleted, Map<Storage, Failure> retentionFailures) {
    public static final News NONE = new News(List.of(), List.of(), Map.of());
}
