package io.etcdsnapshot.cli.output;

import io.etcdsnapshot.catalog.Caution;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.TreeSet;

/** The warnings about a snapshot that is being saved or chosen. */
final class CautionMessages {
    static String of(Caution caution) {
        return switch (caution) {
            case Caution.PagesNotChecked(var snapshot, var why) ->
                "The pages of " + snapshot + " were not checked, because " + why + ".";
            case Caution.NoSpaceAlarm() ->
                "etcd has a NOSPACE alarm, and takes no writes. A restore of this snapshot brings the alarm back, until you run `etcdctl alarm disarm`.";
            case Caution.Empty(var snapshot) ->
                snapshot + " holds no keys at all. If this etcd was ever in use, it has been wiped.";
            case Caution.Accepted(long keys, long before) ->
                "The snapshot has " + Text.count(keys, "key") + ", down from " + before
                        + ". Later ones will be compared with this one.";
            case Caution.RevisionFell(long revision, var earlier, long before) ->
                "The revision is " + revision + ", and was " + before + " in " + earlier.name()
                        + ". That is to be expected only after a restore.";
            case Caution.NewCluster(var newest, var id) ->
                "This is the series' first snapshot of a new cluster. " + newest.name() + " and the others of cluster "
                        + id + " are no longer pruned.";
            case Caution.NotCompared(var cause) ->
                "The snapshot was not compared with earlier ones: " + cause.sentence();
            case Caution.NeedsAnotherToken(var copy, var hashes, var todays) ->
                copy.location() + " was taken under another server token (hash "
                        + String.join(" or ", new TreeSet<>(hashes)) + ", today's is " + todays
                        + "), and restores only with that token.";
            case Caution.NotTakenAsLatest(var copy) ->
                copy.name()
                        + " is dated in the future, so it does not count as the latest; check this machine's clock, or ask for it by name.";
            case Caution.EarlierThanAsked(var asked, var nearest) ->
                "That is " + Text.duration(Duration.between(nearest, asked)) + " earlier than "
                        + asked.truncatedTo(ChronoUnit.MILLIS)
                        + ", whose exact state the journal cannot give. `etcd-snapshot status` shows what it holds.";
            case Caution.RevisionInOtherHistory(long revision, var end) ->
                "The journal that ended at " + end + " has a revision " + revision
                        + " too, which may be of another history. --at chooses by time.";
            case Caution.WipedAfter(var last) ->
                "etcd started afresh before this moment, as it does when its data is wiped. For the last state before that, use --at "
                        + last + ".";
            case Caution.OtherEtcd(var nodes) ->
                "Passing over the journal of " + Text.some(nodes) + ", which is of another etcd; --node-name "
                        + nodes.getFirst() + " chooses that.";
            case Caution.AboveUsualQuota(long size) ->
                "With its history, this moment takes " + Text.bytes(size)
                        + ", which is above etcd's usual quota. To restore it, raise --quota-backend-bytes, or compact and defragment straight afterwards.";
            case Caution.PassedOver(var copy, var why) -> "Passing over " + copy.location() + ", because " + why + ".";
            case Caution.OtherCluster(var id, var newest) ->
                "Passing over the snapshots of another cluster, of which the newest is " + newest.name()
                        + "; --cluster " + id + " chooses those.";
            case Caution.OnlyOtherCluster(var id, var ours) ->
                "The snapshots are of cluster " + id + ", and this node's is " + ours + ".";
            case Caution.TakenThoughSuspect(var copy, var suspicions) ->
                copy.location() + " is suspect, because " + Suspicion.clause(suspicions) + ".";
            case Caution.NotDrilled(var store) ->
                "The store " + store + " is not drilled, because it is encrypted and no identity is set here."
                        + " Drill it on a machine that has the key.";
            case Caution.KeptOnDisk(var file) -> "Keeping the snapshot as " + file + ", because a store failed.";
            case Caution.NoKeysIncluded(var copy) ->
                copy.location()
                        + " is stored without keys, because this node has no server token or PKI that goes with that snapshot.";
            case Caution.SourceUnreadable(var cause) -> "Going on without one source of snapshots: " + cause.sentence();
            case Caution.KeysUnusable(var cause) -> "Going on without the snapshot's keys: " + cause.sentence();
            case Caution.OnlyHiddenCopies(var location, int count) ->
                location + " still holds " + Text.count(count, "snapshot")
                        + " that a delete or an overwrite has hidden. Add --deleted to see and use what is hidden.";
            case Caution.KeptAppendOnly(var copy) ->
                copy.location() + " stays, because the store " + copy.store() + " is append-only.";
            case Caution.TryingOtherCopy(var next, var cause) -> "Trying " + next.location() + ": " + cause.sentence();
        };
    }

    private CautionMessages() {}
}
