package io.etcdsnapshot.records;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Storage;
import java.util.List;
import java.util.Map;

/**
 * What this run did, which no listing can tell.
 *
 * @param records for what it saved or failed to save
 */
public record RecentChanges(List<SnapshotRecord> records, List<Copy> deleted, Map<Storage, Failure> retentionFailures) {
    public static final RecentChanges NONE = new RecentChanges(List.of(), List.of(), Map.of());
}
