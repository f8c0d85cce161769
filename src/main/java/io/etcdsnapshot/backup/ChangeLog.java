package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Log;
import io.etcdsnapshot.records.RecentChanges;
import io.etcdsnapshot.records.SnapshotRecord;
import io.etcdsnapshot.retention.Retention;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Storage;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Collects what one command does, for its {@link Outcome} and for the cluster's records. */
final class ChangeLog {
    private final Log log;
    private final boolean dryRun;
    private final List<Copy> saved = new ArrayList<>();
    private final List<Copy> deleted = new ArrayList<>();
    private final List<String> notFound = new ArrayList<>();
    private final List<Retention.Verdict> verdicts = new ArrayList<>();
    private final List<Failure> failures = new ArrayList<>();
    private final List<SnapshotRecord> records = new ArrayList<>();
    private final Map<Storage, Failure> retentionFailures = new EnumMap<>(Storage.class);
    private final Set<Storage> failed = EnumSet.noneOf(Storage.class);
    private boolean anyStoreDone;

    ChangeLog(Log log, boolean dryRun) {
        this.log = log;
        this.dryRun = dryRun;
    }

    boolean isDryRun() {
        return dryRun;
    }

    void saved(Copy snapshot) {
        saved.add(snapshot);
        log.info(dryRun ? "Would save " + snapshot.location() : "Snapshot " + snapshot.name() + " saved.");
    }

    void deleted(Copy snapshot) {
        deleted.add(snapshot);
        if (!dryRun) {
            log.info("Snapshot " + snapshot.name() + " deleted.");
        }
    }

    void notFound(String name) {
        notFound.add(name);
        log.warn("Snapshot " + name + " not found.");
    }

    void weighed(List<Retention.Verdict> decided) {
        verdicts.addAll(decided);
    }

    void record(SnapshotRecord record) {
        records.add(record);
    }

    /** Does one store's part of the work. A failure there does not stop the other store. */
    Optional<Failure> in(Storage storage, Runnable work) {
        Optional<Failure> failure = Attempt.failureOf(work);
        failure.ifPresentOrElse(cause -> failed(storage, cause), () -> anyStoreDone = true);
        return failure;
    }

    void failed(Storage storage, Failure failure) {
        failed.add(storage);
        failed(failure);
    }

    void failed(Failure failure) {
        if (!failures.contains(failure)) {
            failures.add(failure);
        }
    }

    void retentionFailed(Storage storage, Failure failure) {
        retentionFailures.put(storage, failure);
    }

    boolean hasFailed(Storage storage) {
        return failed.contains(storage);
    }

    /** Whether nothing came of the work in this store, so that asking it again would only mean another wait. */
    boolean gotNowhereIn(Storage storage) {
        return hasFailed(storage)
                && Stream.concat(saved.stream(), deleted.stream()).noneMatch(snapshot -> snapshot.storage() == storage);
    }

    RecentChanges news() {
        return new RecentChanges(List.copyOf(records), List.copyOf(deleted), Map.copyOf(retentionFailures));
    }

    Outcome outcome() {
        return new Outcome(
                List.copyOf(saved),
                List.copyOf(deleted),
                List.copyOf(notFound),
                List.copyOf(verdicts),
                List.copyOf(failures),
                anyStoreDone || !saved.isEmpty() || !deleted.isEmpty());
    }
}
