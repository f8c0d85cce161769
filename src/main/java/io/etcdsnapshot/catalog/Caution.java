package io.etcdsnapshot.catalog;

import io.etcdsnapshot.base.Event;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Suspicion;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** What the operator should know of a snapshot that is being saved or chosen. None of it fails the command. */
public sealed interface Caution extends Event {
    record PagesNotChecked(String snapshot, String why) implements Caution {}

    record NotDrilled(StoreId store) implements Caution {}

    record NoSpaceAlarm() implements Caution {}

    /** It holds no keys, and nothing says that it should. */
    record Empty(String snapshot) implements Caution {}

    /** The operator has said that the loss of keys was meant. */
    record Accepted(long keys, long keysBefore) implements Caution {}

    record RevisionFell(long revision, Copy earlier, long earlierRevision) implements Caution {}

    /** The series has no good snapshot of this cluster, only of the one named. */
    record NewCluster(Copy newest, String earlierId) implements Caution {}

    /** A store that may hold the series' earlier snapshots could not be asked. */
    record NotCompared(Failure cause) implements Caution {}

    record NeedsAnotherToken(Copy copy, Set<String> hashes, String todays) implements Caution {}

    record NotTakenAsLatest(Copy fromTheFuture) implements Caution {}

    record EarlierThanAsked(Instant asked, Instant nearest) implements Caution {}

    /** An older part of the journal has the revision too. */
    record RevisionInOtherHistory(long revision, Instant end) implements Caution {}

    /** The journal's history began again, at a far lower revision. */
    record WipedAfter(Instant lastMoment) implements Caution {}

    /** These nodes' journals are of a plain etcd too, but not of this node's. */
    record OtherEtcd(List<String> nodes) implements Caution {}

    /** A moment holds all its history since its base. */
    record AboveUsualQuota(long size) implements Caution {}

    record PassedOver(Copy copy, String why) implements Caution {}

    /** The store also has copies of this cluster, which were not considered. */
    record OtherCluster(String id, Copy newest) implements Caution {}

    /** All the copies are of one cluster, which is not this node's. */
    record OnlyOtherCluster(String id, String ours) implements Caution {}

    record TakenThoughSuspect(Copy copy, List<Suspicion> suspicions) implements Caution {}

    /** It was meant only for other stores, and one of them failed. */
    record KeptOnDisk(Path file) implements Caution {}

    /** The node has none, as a plain etcd, or today's are not those of this snapshot. */
    record NoKeysIncluded(Copy copy) implements Caution {}

    record SourceUnreadable(Failure cause) implements Caution {}

    record KeysUnusable(Failure cause) implements Caution {}

    /** The store shows none of what was asked for, but still holds these. */
    record OnlyHiddenCopies(String location, int count) implements Caution {}

    record KeptAppendOnly(Copy copy) implements Caution {}

    record TryingOtherCopy(Copy next, Failure cause) implements Caution {}
}
