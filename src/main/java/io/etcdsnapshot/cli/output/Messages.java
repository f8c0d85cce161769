package io.etcdsnapshot.cli.output;

import io.etcdsnapshot.backup.BackupEvent;
import io.etcdsnapshot.backup.BackupEvent.Deleted;
import io.etcdsnapshot.backup.BackupEvent.KeptFromTheFuture;
import io.etcdsnapshot.backup.BackupEvent.NameTaken;
import io.etcdsnapshot.backup.BackupEvent.NotFound;
import io.etcdsnapshot.backup.BackupEvent.NotPruned;
import io.etcdsnapshot.backup.BackupEvent.NothingToUpload;
import io.etcdsnapshot.backup.BackupEvent.OnlyHidden;
import io.etcdsnapshot.backup.BackupEvent.OutsideTheSeries;
import io.etcdsnapshot.backup.BackupEvent.Pruning;
import io.etcdsnapshot.backup.BackupEvent.RecordsOutOfDate;
import io.etcdsnapshot.backup.BackupEvent.Saved;
import io.etcdsnapshot.backup.BackupEvent.Saving;
import io.etcdsnapshot.backup.BackupEvent.SkippedAsBad;
import io.etcdsnapshot.backup.BackupEvent.SkippedAsSurplus;
import io.etcdsnapshot.backup.BackupEvent.Uploading;
import io.etcdsnapshot.backup.BackupEvent.WaitingForLock;
import io.etcdsnapshot.backup.BackupEvent.WaitingForServer;
import io.etcdsnapshot.backup.BackupEvent.WouldSave;
import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.restore.RestoreEvent;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.text.Text;

/** The words for each event. Scripts look for "Snapshot NAME saved." and "Snapshot NAME deleted.". */
record Messages(Console console) {
    void tell(Event event) {
        switch (event) {
            case BackupEvent backup -> tell(backup);
            case RestoreEvent restore -> new RestoreMessages(console).tell(restore);
            default -> throw new IllegalArgumentException("there are no words for " + event.getClass());
        }
    }

    private void tell(BackupEvent event) {
        switch (event) {
            case WaitingForLock(var directory, var limit) ->
                console.info("Waiting up to " + Text.duration(limit) + " for the lock on " + directory + ".");
            case BackupEvent.WaitingForStore(var store, var limit) ->
                console.info("Waiting up to " + Text.duration(limit) + " for an earlier command to finish in the store "
                        + store + ".");
            case WaitingForServer(var limit) ->
                console.info("Waiting up to " + Text.duration(limit) + " for the server to finish starting etcd.");

            case Saving(var file, long size, var source) ->
                console.info("Saving etcd snapshot to " + file + " (" + Text.bytes(size) + " from " + source + ")");
            case BackupEvent.SavingElsewhere(var name, long size, var source) ->
                console.info("Taking etcd snapshot " + name + " (" + Text.bytes(size) + " from " + source + ")");
            case Uploading(var store, var location) ->
                console.info("Uploading snapshot to " + location + inStore(store));
            case Saved(var copy) -> console.info("Snapshot " + copy.name() + " saved." + inStore(copy.store()));
            case WouldSave(var copy) -> console.info("Would save " + copy.location());
            case NothingToUpload(var store) ->
                console.info("There is nothing to upload" + (isNamed(store) ? " to " + store + "." : "."));

            case BackupEvent.AppendOnly(var store) ->
                console.info("The store " + store.id() + " is append-only, so nothing is pruned there.");
            case NameTaken(var other) ->
                console.warn((isNamed(other.store()) ? "The store " + other.store() : "The bucket") + " has another "
                        + other.name()
                        + ", with other content, which is left as it is; run `etcd-snapshot verify` on it.");
            case SkippedAsBad(var copy, var why) ->
                console.warn("Skipping " + copy.name() + ", because " + why + "." + inStore(copy.store()));
            case SkippedAsSurplus(var decision) ->
                console.info("Skipping " + decision.copy().name() + ", which is " + Reasons.of(decision) + "."
                        + inStore(decision.copy().store()));

            case Pruning(var store, var policy) -> console.info(pruning(store, policy) + inStore(store.id()));
            case NotPruned(var store, var cause) ->
                console.warn("Nothing is pruned in " + store.prefix()
                        + ", because no retention is set here, and the server's own could not be read: "
                        + cause.problem()
                        + ". Set --snapshot-retention, or etcd-snapshot-retention in the config file.");
            case OutsideTheSeries(var series, var copies) ->
                console.info("Leaving " + Text.count(copies.size(), "file") + " whose name only starts with " + series
                        + ": "
                        + Text.some(copies.stream()
                                .map(copy -> copy.name().toString())
                                .toList()) + "." + inStore(copies.getFirst().store()));
            case KeptFromTheFuture(var copy) ->
                console.warn(
                        copy.location() + " is dated in the future, so it is kept and not counted; check the clocks.");
            case Deleted(var copy) -> {
                console.info(removing(copy));
                console.info("Snapshot " + copy.name() + " deleted." + inStore(copy.store()));
            }
            case OnlyHidden(var store, int count) ->
                console.info("The bucket keeps versions, so " + Text.count(count, "deleted snapshot")
                        + " will take up space until a lifecycle rule expires the old versions and any lock on them ends."
                        + inStore(store));
            case NotFound(var name) -> console.warn("Snapshot " + name + " not found.");
            case RecordsOutOfDate(var cause) ->
                console.warn("The ETCDSnapshotFile records may be out of date: " + cause.sentence());
        }
    }

    /** In a server's words, which differ between its two stores. */
    private static String pruning(Store store, Policy policy) {
        String applying = policy.retention().isOff()
                ? "Retention is below 1, so nothing is pruned of the "
                : "Applying snapshot " + Reasons.rules(policy.retention()) + " to ";
        if (store instanceof LocalStore local && store.id().isBuiltIn()) {
            return applying + "local snapshots with prefix " + policy.series() + " in " + local.directory();
        }
        String scope = switch (policy.scope()) {
            case NODE -> "scope node: counted for each node";
            case CLUSTER -> "scope cluster: all nodes share the count";
        };
        return applying + "snapshots stored in " + store.prefix() + policy.series() + " (" + scope + ")";
    }

    /** Scripts match the lines about a server's two stores to their end, so those name the store only at a terminal. */
    private boolean isNamed(StoreId store) {
        return !store.isBuiltIn() || console.isTerminal();
    }

    private String inStore(StoreId store) {
        return isNamed(store) ? " (store " + store + ")" : "";
    }

    private static String removing(Copy copy) {
        if (!copy.store().isBuiltIn()) {
            return "Removing " + copy.location();
        }
        return copy.store().equals(StoreId.LOCAL)
                ? "Removing local snapshot " + copy.location().substring("file://".length())
                : "Removing S3 snapshot: " + copy.location();
    }
}
