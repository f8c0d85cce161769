package io.etcdsnapshot.cli.output;

import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.catalog.BackupEvent;
import io.etcdsnapshot.catalog.BackupEvent.Deleted;
import io.etcdsnapshot.catalog.BackupEvent.KeptFromTheFuture;
import io.etcdsnapshot.catalog.BackupEvent.KeptOfUnknownCluster;
import io.etcdsnapshot.catalog.BackupEvent.KeptUnread;
import io.etcdsnapshot.catalog.BackupEvent.NameTaken;
import io.etcdsnapshot.catalog.BackupEvent.NotFound;
import io.etcdsnapshot.catalog.BackupEvent.NotPruned;
import io.etcdsnapshot.catalog.BackupEvent.NothingToUpload;
import io.etcdsnapshot.catalog.BackupEvent.OnlyHidden;
import io.etcdsnapshot.catalog.BackupEvent.OutsideTheSeries;
import io.etcdsnapshot.catalog.BackupEvent.Progress;
import io.etcdsnapshot.catalog.BackupEvent.Pruning;
import io.etcdsnapshot.catalog.BackupEvent.RecordsOutOfDate;
import io.etcdsnapshot.catalog.BackupEvent.Rescued;
import io.etcdsnapshot.catalog.BackupEvent.Saved;
import io.etcdsnapshot.catalog.BackupEvent.Saving;
import io.etcdsnapshot.catalog.BackupEvent.SkippedAsBad;
import io.etcdsnapshot.catalog.BackupEvent.SkippedAsSurplus;
import io.etcdsnapshot.catalog.BackupEvent.Uploading;
import io.etcdsnapshot.catalog.BackupEvent.WaitingForLock;
import io.etcdsnapshot.catalog.BackupEvent.WaitingForServer;
import io.etcdsnapshot.catalog.BackupEvent.WouldSave;
import io.etcdsnapshot.catalog.Caution;
import io.etcdsnapshot.config.ConfigEvent;
import io.etcdsnapshot.etcd.EtcdEvent;
import io.etcdsnapshot.journal.write.JournalEvent;
import io.etcdsnapshot.restore.RestoreEvent;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.StoreEvent;
import io.etcdsnapshot.store.local.LocalStore;
import io.etcdsnapshot.text.Text;

/** The words for each event. Scripts look for "Snapshot NAME saved." and "Snapshot NAME deleted.". */
record Messages(Console console) {
    void tell(Event event) {
        switch (event) {
            case BackupEvent backup -> tell(backup);
            case StoreEvent store -> console.warn(StoreMessages.of(store));
            case Caution caution -> console.warn(CautionMessages.of(caution));
            case ConfigEvent config -> console.warn(ConfigMessages.of(config));
            case EtcdEvent etcd -> tell(etcd);
            case JournalEvent journal -> new JournalMessages(console).tell(journal);
            case RestoreEvent restore -> new RestoreMessages(console).tell(restore);
            default -> throw new IllegalArgumentException("there are no words for " + event.getClass());
        }
    }

    private void tell(EtcdEvent event) {
        switch (event) {
            case EtcdEvent.TryingNextEndpoint(var next, var cause) ->
                console.warn("Trying " + next + ", because " + cause.sentence());
            case EtcdEvent.WaitingForLeader(var limit) ->
                console.info("Waiting up to " + Text.duration(limit) + " for etcd to elect a leader.");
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
            case BackupEvent.SavingElsewhere(var name, long size, var source) ->
                console.info("Taking etcd snapshot " + name + " (" + Text.bytes(size) + " from " + source + ")");
            case Uploading(var store, var location) ->
                console.info("Uploading snapshot to " + location + inStore(store));
            case Saved(var copy) -> console.info("Snapshot " + copy.name() + " saved." + inStore(copy.store()));
            case WouldSave(var copy) -> console.info("Would save " + copy.location());
            case NothingToUpload(var store) ->
                console.info("There is nothing to upload" + (isNamed(store) ? " to " + store + "." : "."));
            case BackupEvent.SkippedAsForeign(var store, int count) ->
                console.info("Skipping " + Text.count(count, "snapshot") + " in " + store
                        + " that may be of another cluster. Name one to send it all the same.");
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
            case KeptUnread(var copy, var why) ->
                console.warn("Keeping " + copy.location() + ", whose cluster is unknown because " + why
                        + "; if it is ours, remove it with `etcd-snapshot delete`.");
            case KeptOfUnknownCluster(var store, long count) ->
                console.warn("Keeping " + Text.count(count, "object")
                        + " marked with a cluster id, because without the API server we cannot tell that it is ours."
                        + inStore(store));
            case Deleted(var copy) -> {
                console.info(removing(copy));
                console.info("Snapshot " + copy.name() + " deleted." + inStore(copy.store()));
            }
            case OnlyHidden(var store, int count) ->
                console.info("The bucket keeps versions, so " + Text.count(count, "deleted snapshot")
                        + " will take up space until a lifecycle rule expires the old versions and any lock on them ends."
                        + inStore(store));
            case BackupEvent.SnapshotsNearby(var store, var places) ->
                console.info("The store " + store.id() + " has no snapshots in " + store.prefix()
                        + ", but there are some in " + Text.some(places) + ". " + settingOf(store)
                        + " says where to look.");
            case BackupEvent.Using(var copy, var revision, boolean built) ->
                console.info(
                        "Using " + revision.map(number -> "revision " + number).orElse("the state") + " as of "
                                + copy.created() + ", from " + (built ? "the journal" : "the snapshot " + copy.name())
                                + " in the store " + copy.store() + ".");
            case NotFound(var name) -> console.warn("Snapshot " + name + " not found.");
            case RecordsOutOfDate(var cause) ->
                console.warn("The ETCDSnapshotFile records may be out of date: " + cause.sentence());

            case Rescued(var from, var state) ->
                console.info(
                        from.location() + " is a member's own database"
                                + state.map(known -> ", at revision " + known.revision() + " with "
                                                + Text.count(known.keys(), "key"))
                                        .orElse("")
                                + ". It has been given the checksum that a restore needs; it may lack the cluster's last writes.");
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
        if (store instanceof LocalStore local && store.id().isBuiltIn()) {
            return applying + "local snapshots with prefix " + policy.series() + " in " + local.directory();
        }
        String scope = switch (policy.scope()) {
            case NODE -> "scope node: counted for each node";
            case CLUSTER -> "scope cluster: all nodes share the count";
        };
        return applying + "snapshots stored in " + store.prefix() + policy.series() + " (" + scope + ")";
    }

    private static String settingOf(Store store) {
        String key = store instanceof LocalStore ? "dir" : "s3-folder";
        return store.id().isBuiltIn() ? "--" + key : "Its key " + key;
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
