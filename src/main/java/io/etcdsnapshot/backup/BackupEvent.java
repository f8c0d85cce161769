package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** What an operation tells of itself while it runs. */
public sealed interface BackupEvent extends Event {
    record WaitingForLock(Path directory, Duration limit) implements BackupEvent {}

    record WaitingForStore(StoreId store, Duration limit) implements BackupEvent {}

    record WaitingForServer(Duration limit) implements BackupEvent {}

    record Saving(Path file, long size, String source) implements BackupEvent {}

    /** With no local copy. */
    record SavingElsewhere(SnapshotName name, long size, String source) implements BackupEvent {}

    record Uploading(StoreId store, String location) implements BackupEvent {}

    record Saved(Copy copy) implements BackupEvent {}

    record WouldSave(Copy copy) implements BackupEvent {}

    record NothingToUpload(StoreId store) implements BackupEvent {}

    record AppendOnly(Store store) implements BackupEvent {}

    /** The store has another file of this name, which an upload does not replace. */
    record NameTaken(Copy other) implements BackupEvent {}

    record SkippedAsBad(Copy copy, String why) implements BackupEvent {}

    record SkippedAsSurplus(Decision decision) implements BackupEvent {}

    record Pruning(Store store, Policy policy) implements BackupEvent {}

    record NotPruned(Store store, Failure cause) implements BackupEvent {}

    /** Their names start as the series' do, and retention leaves them alone. */
    record OutsideTheSeries(String series, List<Copy> copies) implements BackupEvent {}

    record KeptFromTheFuture(Copy copy) implements BackupEvent {}

    record Deleted(Copy copy) implements BackupEvent {}

    /** The store keeps versions, so these deletions freed no space. */
    record OnlyHidden(StoreId store, int count) implements BackupEvent {}

    record NotFound(SnapshotName name) implements BackupEvent {}

    record RecordsOutOfDate(Failure cause) implements BackupEvent {}
}
