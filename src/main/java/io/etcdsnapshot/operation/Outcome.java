package io.etcdsnapshot.operation;

import io.etcdsnapshot.snapshot.Retention;
import io.etcdsnapshot.snapshot.Snapshot;
import io.etcdsnapshot.support.Failure;
import java.util.List;

/**
 * What a command that changes snapshots did, or with {@code --dry-run} would do.
 *
 * @param verdicts retention's decision on each snapshot that it weighed
 * @param partly whether some of the work succeeded, if there are failures
 */
public record Outcome(
        List<Snapshot> saved,
        List<Snapshot> deleted,
        List<String> notFound,
        List<Retention.Verdict> verdicts,
        List<Failure> failures,
        boolean partly) {}
