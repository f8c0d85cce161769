package io.etcdsnapshot.backup;

import static java.util.Comparator.comparing;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.records.RecentChanges;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Marks;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Suspicion;
import io.etcdsnapshot.store.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Collects what one command does, for its {@link Outcome} and for the cluster's records. */
public final class ChangeLog {
    private final Reporter reporter;
    private final boolean dryRun;
    private final List<Copy> saved = new ArrayList<>();
    private final List<Copy> deleted = new ArrayList<>();
    private final List<SnapshotName> notFound = new ArrayList<>();
    private final List<Decision> decisions = new ArrayList<>();
    private final List<Failure> failures = new ArrayList<>();
    private final List<RecentChanges.Saved> marked = new ArrayList<>();
    private final List<RecentChanges.NotSaved> notSaved = new ArrayList<>();
    private final Map<StoreId, Failure> retentionFailures = new TreeMap<>();
    private final Set<StoreId> failedStores = new HashSet<>();
    private Optional<RecentChanges.Suspect> suspect = Optional.empty();
    private boolean anyStoreDone;

    public ChangeLog(Reporter reporter, boolean dryRun) {
        this.reporter = reporter;
        this.dryRun = dryRun;
    }

    public boolean isDryRun() {
        return dryRun;
    }

    public void saved(Copy copy, Marks marks) {
        saved.add(copy);
        marked.add(new RecentChanges.Saved(copy, marks));
        reporter.report(new BackupEvent.Saved(copy));
    }

    /** The snapshot stays, and the command has not fully succeeded. */
    public void suspect(SnapshotName name, List<Suspicion> suspicions) {
        suspect = Optional.of(new RecentChanges.Suspect(name, suspicions));
        Suspicion.Kind worst =
                Collections.max(suspicions, comparing(Suspicion::kind)).kind();
        failed(Failure.of(
                "snapshot " + name + " is suspect, because " + Suspicion.clause(suspicions),
                "it is kept, but does not count as a backup, so "
                        + switch (worst) {
                            case SHRUNK ->
                                "restore the cluster if its data is lost, or save with --accept if the keys were meant to go";
                            case NO_LEADER -> "bring the other members back, or save on one that has a leader";
                            case UNUSED_SOURCE ->
                                "check that the server can write, and that it has not moved to an external datastore";
                            case DAMAGED_SOURCE ->
                                "compare it with the last good one by `etcd-snapshot diff`, and restore the better of the two, which makes a sound file";
                            case CORRUPT_ALARM ->
                                "replace the member that `etcdctl alarm list` names, and disarm the alarm";
                            case DAMAGED_PAGES, DAMAGED, MISMATCH, UNKNOWN ->
                                "save on another member, and replace this one";
                        }));
    }

    public void wouldSave(Copy copy) {
        saved.add(copy);
        reporter.report(new BackupEvent.WouldSave(copy));
    }

    /** The failure gets a record of its own. */
    public void notSaved(RecentChanges.NotSaved failure) {
        notSaved.add(failure);
        failed(failure.cause());
    }

    public Optional<Copy> upload(Store store, SnapshotName name, Marks marks, Instant now, Supplier<Copy> upload) {
        announce(store, name);
        return await(store, name, marks, now, upload);
    }

    /** If the store's settings are unusable, the upload itself tells. */
    public void announce(Store store, SnapshotName name) {
        Attempt.of(() -> store.location(name))
                .value()
                .ifPresent(location -> reporter.report(new BackupEvent.Uploading(store.id(), location)));
    }

    /** Waits for an upload, and notes how it ended. */
    public Optional<Copy> await(Store store, SnapshotName name, Marks marks, Instant now, Supplier<Copy> upload) {
        try {
            Copy copy = upload.get();
            saved(copy, marks);
            return Optional.of(copy);
        } catch (Failure e) {
            failedStores.add(store.id());
            notSaved(new RecentChanges.NotSaved(
                    store.id(),
                    name,
                    name.time().orElse(now),
                    marks.metadata(),
                    store.id().blame(e)));
            return Optional.empty();
        }
    }

    public void deleted(Copy copy) {
        deleted.add(copy);
        if (!dryRun) {
            reporter.report(new BackupEvent.Deleted(copy));
        }
    }

    public void notFound(SnapshotName name) {
        notFound.add(name);
        reporter.report(new BackupEvent.NotFound(name));
    }

    public void decided(List<Decision> more) {
        decisions.addAll(more);
    }

    /** Does one store's part of the work. A failure there does not stop the other stores. */
    public Optional<Failure> in(Store store, Runnable work) {
        Optional<Failure> failure = Attempt.failureOf(work);
        failure.ifPresentOrElse(cause -> failed(store, cause), this::oneStoreIsDone);
        return failure;
    }

    public void oneStoreIsDone() {
        anyStoreDone = true;
    }

    public void failed(Store store, Failure failure) {
        failedStores.add(store.id());
        failed(store.id().blame(failure));
    }

    public void failed(Failure failure) {
        if (failures.stream().map(Failure::sentence).noneMatch(failure.sentence()::equals)) {
            failures.add(failure);
        }
    }

    public void retentionFailed(Store store, Failure failure) {
        retentionFailures.put(store.id(), failure);
    }

    /** The copy that this command gave the store. */
    public Optional<Copy> savedIn(Store store) {
        return saved.stream().filter(copy -> copy.store().equals(store.id())).findFirst();
    }

    public boolean hasFailed(Store store) {
        return failedStores.contains(store.id());
    }

    RecentChanges recent(Predicate<Copy> isStillThere) {
        var gotNowhere = new HashSet<>(failedStores);
        Stream.concat(saved.stream(), deleted.stream()).map(Copy::store).forEach(gotNowhere::remove);
        return new RecentChanges(
                marked.stream().filter(each -> isStillThere.test(each.copy())).toList(),
                List.copyOf(notSaved),
                List.copyOf(deleted),
                Map.copyOf(retentionFailures),
                gotNowhere,
                suspect);
    }

    public Outcome outcome() {
        return new Outcome(
                List.copyOf(saved),
                List.copyOf(deleted),
                List.copyOf(notFound),
                List.copyOf(decisions),
                suspect.map(RecentChanges.Suspect::suspicions).orElse(List.of()),
                List.copyOf(failures),
                anyStoreDone || !saved.isEmpty() || !deleted.isEmpty());
    }
}
