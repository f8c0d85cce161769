package io.etcdsnapshot.cli.output;

import io.etcdsnapshot.backup.BackupEvent;
import io.etcdsnapshot.backup.BackupEvent.Deleted;
import io.etcdsnapshot.backup.BackupEvent.KeptFromTheFuture;
import io.etcdsnapshot.backup.BackupEvent.KeptOfUnknownCluster;
import io.etcdsnapshot.backup.BackupEvent.NameTaken;
import io.etcdsnapshot.backup.BackupEvent.NeedsAnotherToken;
import io.etcdsnapshot.backup.BackupEvent.NotFound;
import io.etcdsnapshot.backup.BackupEvent.NotTakenAsLatest;
import io.etcdsnapshot.backup.BackupEvent.NothingToUpload;
import io.etcdsnapshot.backup.BackupEvent.OnlyHidden;
import io.etcdsnapshot.backup.BackupEvent.PassedOver;
import io.etcdsnapshot.backup.BackupEvent.Progress;
import io.etcdsnapshot.backup.BackupEvent.Pruning;
import io.etcdsnapshot.backup.BackupEvent.RecordsOutOfDate;
import io.etcdsnapshot.backup.BackupEvent.Saved;
import io.etcdsnapshot.backup.BackupEvent.Saving;
import io.etcdsnapshot.backup.BackupEvent.SkippedAsNotWhole;
import io.etcdsnapshot.backup.BackupEvent.SkippedAsSurplus;
import io.etcdsnapshot.backup.BackupEvent.TryingOtherCopy;
import io.etcdsnapshot.backup.BackupEvent.Uploading;
import io.etcdsnapshot.backup.BackupEvent.WaitingForLock;
import io.etcdsnapshot.backup.BackupEvent.WaitingForServer;
import io.etcdsnapshot.backup.BackupEvent.WouldSave;
import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.config.ConfigEvent;
import io.etcdsnapshot.etcd.TryingNextEndpoint;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.StoreEvent;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.text.Text;
import java.util.TreeSet;

/** The words for each event. Scripts look for "Snapshot NAME saved." and "Snapshot NAME deleted.". */
record Messages(Console console) {
    void tell(Event event) {
        switch (event) {
            case BackupEvent backup -> tell(backup);
            case StoreEvent store -> console.warn(of(store));
            case ConfigEvent config -> console.warn(ConfigMessages.of(config));
            case TryingNextEndpoint(var next, var cause) ->
                console.warn("Trying " + next + ", because " + cause.sentence());
            default -> throw new IllegalArgumentException("there are no words for " + event.getClass());
        }
    }

    private void tell(BackupEvent event) {
        switch (event) {
            case Progress(var transfer, long done, long total) -> console.progress(of(transfer), done, total);
            case WaitingForLock(var directory, var limit) ->
                console.info("Waiting up to " + Text.duration(limit) + " for the lock on " + directory + ".");
            case WaitingForServer(var limit) ->
                console.info("Waiting up to " + Text.duration(limit) + " for the server to finish starting etcd.");

            case Saving(var file, long size, var source) ->
                console.info("Saving etcd snapshot to " + file + " (" + Text.bytes(size) + " from " + source + ")");
            case Uploading(var location) -> console.info("Uploading snapshot to " + location);
            case Saved(var copy) -> console.info("Snapshot " + copy.name() + " saved.");
            case WouldSave(var copy) -> console.info("Would save " + copy.location());
            case NothingToUpload() -> console.info("There is nothing to upload.");
            case NameTaken(var other) ->
                console.warn("The bucket has another " + other.name()
                        + ", of a different size, which is left as it is; run `etcd-snapshot verify` on it.");
            case SkippedAsNotWhole(var copy) ->
                console.warn("Skipping " + copy.name() + ", which is not a whole snapshot.");
            case SkippedAsSurplus(var decision) ->
                console.info("Skipping " + decision.copy().name() + ", which is " + Reasons.of(decision) + ".");

            case Pruning(var store, var policy) -> console.info(pruning(store, policy));
            case KeptFromTheFuture(var copy) ->
                console.warn(
                        copy.location() + " is dated in the future, so it is kept and not counted; check the clocks.");
            case KeptOfUnknownCluster(long count) ->
                console.warn("Keeping " + Text.count(count, "object")
                        + " marked with a cluster id, because without the API server we cannot tell that it is ours.");
            case Deleted(var copy) -> {
                console.info(removing(copy));
                console.info("Snapshot " + copy.name() + " deleted.");
            }
            case OnlyHidden(int count) ->
                console.info(
                        "The bucket keeps versions, so " + Text.count(count, "deleted snapshot")
                                + " will take up space until a lifecycle rule expires the old versions and any lock on them ends.");
            case NotFound(var name) -> console.warn("Snapshot " + name + " not found.");
            case RecordsOutOfDate(var cause) ->
                console.warn("The ETCDSnapshotFile records may be out of date: " + cause.sentence());

            case NeedsAnotherToken(var copy, var hashes, var todays) ->
                console.warn(copy.location() + " was taken under another server token (hash "
                        + String.join(" or ", new TreeSet<>(hashes)) + ", today's is " + todays
                        + "), and restores only with that token.");
            case NotTakenAsLatest(var copy) ->
                console.warn(
                        copy.name()
                                + " is dated in the future, so it does not count as the latest; check this machine's clock, or ask for it by name.");
            case PassedOver(var damaged) ->
                console.warn("Passing over " + damaged.copy().location() + ", because " + damaged.problem() + ".");
            case TryingOtherCopy(var next, var cause) ->
                console.warn("Trying " + next.location() + ": " + cause.sentence());
        }
    }

    private static String of(BackupEvent.Transfer transfer) {
        return switch (transfer) {
            case SAVING -> "Saving";
            case VERIFYING -> "Verifying";
            case DOWNLOADING -> "Downloading";
        };
    }

    /** In a server's words, which differ between its two stores. */
    private static String pruning(Store store, Policy policy) {
        String applying = policy.retention().isOff()
                ? "Retention is below 1, so nothing is pruned of the "
                : "Applying snapshot " + Reasons.rules(policy.retention()) + " to ";
        if (store instanceof LocalStore local) {
            return applying + "local snapshots with prefix " + policy.series() + " in " + local.directory();
        }
        String scope = switch (policy.scope()) {
            case NODE -> "scope node: counted for each node";
            case CLUSTER -> "scope cluster: all nodes share the count";
        };
        return applying + "snapshots stored in " + store.prefix() + policy.series() + " (" + scope + ")";
    }

    private static String removing(Copy copy) {
        return copy.store().equals(StoreId.LOCAL)
                ? "Removing local snapshot " + copy.location().substring("file://".length())
                : "Removing S3 snapshot: " + copy.location();
    }

    private static String of(StoreEvent event) {
        return switch (event) {
            case StoreEvent.MetadataNotStored(var location, var cause) ->
                location + " is stored without its extra metadata: " + cause.sentence();
            case StoreEvent.MetadataNotRemoved(var location, var cause) ->
                "The metadata of " + location + " may be left: " + cause.sentence();
        };
    }
}
