package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suspicion;
import java.util.List;

/**
 * What a command that changes snapshots did, or with {@code --dry-run} would do.
 *
 * @param decisions retention's, on each copy that it weighed
 * @param suspicions against the snapshot that was taken
 * @param partly whether some of the work succeeded, if there are failures
 */
public record Outcome(
        List<Copy> saved,
        List<Copy> deleted,
        List<SnapshotName> notFound,
        List<Decision> decisions,
        List<Suspicion> suspicions,
        List<Failure> failures,
        boolean partly) {}
