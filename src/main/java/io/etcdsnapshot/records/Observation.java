package io.etcdsnapshot.records;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * All that was listed and looked up for one reconcile. The plan is a pure function of it.
 *
 * @param wanted a record for each snapshot that this node can see, and for each failure of this run
 * @param absent addresses in our stores whose file was not listed and, looked up again, is not there
 * @param justDeleted addresses whose file this same run deleted
 * @param departed nodes that have certainly left
 * @param bucketPrefix the start of locations in our bucket folder, if S3 is on
 */
record Observation(
        String node,
        Instant now,
        List<StoredRecord> records,
        List<SnapshotRecord> wanted,
        Set<CopyAddress> absent,
        Set<CopyAddress> justDeleted,
        Set<String> departed,
        Optional<String> bucketPrefix) {
    private static final Duration FAILURE_LIFE = Duration.ofHours(24);
    /** A store may list a new object late, so its uploader's record is trusted for a while. */
    private static final Duration S3_GRACE = Duration.ofMinutes(1);

    /** In an order that is safe to follow: names are freed first, and nothing goes before its successor is there. */
    List<Step> plan() {
        var releases = new ArrayList<Step>();
        var removals = new ArrayList<Step>();
        var surviving = new HashMap<String, StoredRecord>();
        var wantedByName = new LinkedHashMap<String, SnapshotRecord>();
        wanted.forEach(record -> wantedByName.putIfAbsent(record.name(), record));
        Set<CopyAddress> held = wanted.stream()
                .filter(record -> record.error().isEmpty())
                .map(CopyAddress::of)
                .collect(toSet());

        for (StoredRecord record : records) {
            boolean release = record.awaitsController()
                    && (record.isStuck(now)
                            || departed.contains(record.content().node()));
            if (release) {
                releases.add(new Step.Release(record));
            }
            if (!release || record.finalizers().size() > 1) {
                surviving.put(record.name(), record);
            }
        }
        Set<CopyAddress> blocked = new HashSet<>();
        var writes = new ArrayList<Step>();
        wantedByName.forEach((name, record) -> {
            StoredRecord stored = surviving.get(name);
            if (stored == null) {
                writes.add(new Step.Create(record));
            } else if (stored.deleted().isPresent()) {
                blocked.add(CopyAddress.of(record));
            } else if (isOutdated(stored, record)) {
                writes.add(new Step.Correct(stored, record));
            }
        });
        held.removeAll(blocked);
        for (StoredRecord record : records) {
            if (record.deleted().isEmpty() && !wantedByName.containsKey(record.name())) {
                reasonToRemove(record, held).ifPresent(reason -> removals.add(new Step.Remove(record, reason)));
            }
        }
        return Stream.of(releases, writes, removals).flatMap(List::stream).toList();
    }

    /** What a record has and we cannot know, such as the token of a file that the server saved, is left in it. */
    private static boolean isOutdated(StoredRecord stored, SnapshotRecord wanted) {
        SnapshotRecord content = stored.content();
        return !stored.holder().equals(wanted.holder())
                || !content.error().equals(wanted.error())
                || content.size() != wanted.size()
                || (!wanted.tokenHash().isEmpty() && !wanted.tokenHash().equals(content.tokenHash()))
                || (!wanted.metadata().isEmpty() && !wanted.metadata().equals(content.metadata()));
    }

    private Optional<Step.Reason> reasonToRemove(StoredRecord record, Set<CopyAddress> held) {
        CopyAddress address = CopyAddress.of(record);
        boolean inS3 = record.holder().equals(SnapshotRecord.S3);
        if (!inS3 && departed.contains(record.holder())) {
            return Optional.of(Step.Reason.NODE_LEFT);
        } else if (justDeleted.contains(address) && absent.contains(address)) {
            return Optional.of(Step.Reason.FILE_GONE);
        } else if (record.content().error().isPresent()) {
            boolean ours =
                    inS3 ? isInOurFolder(address.location()) : record.holder().equals(node);
            boolean expired = record.content().created().plus(FAILURE_LIFE).isBefore(now);
            return ours && expired ? Optional.of(Step.Reason.FAILURE_EXPIRED) : Optional.empty();
        } else if (inS3 && record.since().plus(S3_GRACE).isAfter(now)) {
            return Optional.empty();
        } else if (held.contains(address)) {
            return Optional.of(Step.Reason.MISNAMED);
        }
        return absent.contains(address) ? Optional.of(Step.Reason.FILE_GONE) : Optional.empty();
    }

    private boolean isInOurFolder(String location) {
        return bucketPrefix
                .filter(prefix ->
                        location.isEmpty() || Store.nameBehind(prefix, location).isPresent())
                .isPresent();
    }

    /** The ConfigMap keys that the plan makes obsolete, and those whose record and file went some other way. */
    Set<String> obsoleteKeys(List<Step> plan, ConfigMapEntries entries) {
        Stream<String> leaving = plan.stream().flatMap(step -> switch (step) {
            case Step.Remove(var record, var _) -> Stream.of(record.content().key());
            case Step.Release(var record) -> Stream.of(record.content().key());
            case Step.Create _, Step.Correct _ -> Stream.empty();
        });
        return Stream.concat(orphans(entries), leaving).collect(toSet());
    }

    private Stream<String> orphans(ConfigMapEntries entries) {
        if (absent.isEmpty() && departed.isEmpty()) {
            return Stream.empty();
        }
        Set<String> recorded =
                records.stream().map(record -> record.content().key()).collect(toSet());
        return entries.addresses().entrySet().stream()
                .filter(entry -> !recorded.contains(entry.getKey())
                        && (absent.contains(entry.getValue())
                                || departed.contains(entry.getValue().holder())))
                .map(Map.Entry::getKey);
    }
}
