package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.retention.Retention;
import io.etcdsnapshot.snapshot.Copy;
import java.util.List;

/**
 * What a command that changes snapshots did, or with {@code --dry-run} would do.
 *
 * @param verdicts retention's decision on each snapshot that it weighed
 * @param partly whether some of the work succeeded, if there are failures
 */
public record Outcome(
        List<Copy> saved,
        List<Copy> deleted,
        List<String> notFound,
        List<Retention.Verdict> verdicts,
        List<Failure> failures,
        boolean partly) {}
