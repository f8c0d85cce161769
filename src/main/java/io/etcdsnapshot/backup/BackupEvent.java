package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;

/** What an operation tells of itself while it runs. */
public sealed interface BackupEvent extends Event {
    record WaitingForLock(Path directory, Duration limit) implements BackupEvent {}

    record WaitingForServer(Duration limit) implements BackupEvent {}

    /** How far a transfer has come. It is reported often. */
    record Progress(Transfer transfer, long done, long total) implements BackupEvent {}

    enum Transfer {
        SAVING,
        VERIFYING,
        DOWNLOADING
    }

    record Saving(Path file, long size, Endpoint source) implements BackupEvent {}

    record Uploading(String location) implements BackupEvent {}

    record Saved(Copy copy) implements BackupEvent {}

    record WouldSave(Copy copy) implements BackupEvent {}

    record NothingToUpload() implements BackupEvent {}

    /** The store has another file of this name, which an upload does not replace. */
    record NameTaken(Copy other) implements BackupEvent {}

    record SkippedAsNotWhole(Copy copy) implements BackupEvent {}

    record SkippedAsSurplus(Decision decision) implements BackupEvent {}

    record Pruning(Store store, Policy policy) implements BackupEvent {}

    record KeptFromTheFuture(Copy copy) implements BackupEvent {}

    record KeptOfUnknownCluster(long count) implements BackupEvent {}

    record Deleted(Copy copy) implements BackupEvent {}

    /** The store keeps versions, so these deletions freed no space. */
    record OnlyHidden(int count) implements BackupEvent {}

    record NotFound(SnapshotName name) implements BackupEvent {}

    record RecordsOutOfDate(Failure cause) implements BackupEvent {}

    record NeedsAnotherToken(Copy copy, Set<String> hashes, String todays) implements BackupEvent {}

    record NotTakenAsLatest(Copy fromTheFuture) implements BackupEvent {}

    record PassedOver(Verification.Damaged copy) implements BackupEvent {}

    record TryingOtherCopy(Copy next, Failure cause) implements BackupEvent {}
}
