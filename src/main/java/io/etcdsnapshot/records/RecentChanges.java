package io.etcdsnapshot.records;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Suspicion;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What this run did, which no listing can tell.
 *
 * @param outOfReach stores where it got nowhere, so that asking them again would only mean another wait
 */
public record RecentChanges(
        List<Saved> saved,
        List<NotSaved> notSaved,
        List<Copy> deleted,
        Map<StoreId, Failure> retentionFailures,
        Set<StoreId> outOfReach,
        Optional<Suspect> suspect) {
    public static final RecentChanges NONE =
            new RecentChanges(List.of(), List.of(), List.of(), Map.of(), Set.of(), Optional.empty());

    public record Saved(Copy copy, Marks marks) {}

    public record Suspect(SnapshotName name, List<Suspicion> suspicions) {}

    public record NotSaved(
            StoreId store, SnapshotName name, Instant time, Map<String, String> metadata, Failure cause) {}

    public RecentChanges alsoOutOfReach(Set<StoreId> more) {
        return new RecentChanges(
                saved,
                notSaved,
                deleted,
                retentionFailures,
                Stream.concat(outOfReach.stream(), more.stream()).collect(toSet()),
                suspect);
    }
}
