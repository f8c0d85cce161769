package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.records.RecentChanges;
import java.util.List;

/** Brings the cluster's records up to date after a change. It never fails, since the job itself is done by then. */
@FunctionalInterface
public interface RecordUpdate {
    /**
     * Warns once if it cannot.
     *
     * @param told the failures that the command reports anyway, and that need no warning
     */
    void after(RecentChanges changes, List<Failure> told);
}
