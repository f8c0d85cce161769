package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suspicion;
import java.util.List;
import java.util.stream.Stream;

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
        boolean partly) {
    public Outcome and(Failure another) {
        List<Failure> all = Stream.concat(failures.stream(), Stream.of(another)).toList();
        return new Outcome(saved, deleted, notFound, decisions, suspicions, all, partly);
    }
}
