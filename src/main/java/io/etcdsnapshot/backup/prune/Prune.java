package io.etcdsnapshot.backup.prune;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.backup.BackupEvent;
import io.etcdsnapshot.backup.ChangeLog;
import io.etcdsnapshot.backup.Destination;
import io.etcdsnapshot.backup.LockedChange;
import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.catalog.StoredCopy;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.read.StoredKeys;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.retention.Reason;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Store;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Removes the copies that no rule keeps. */
public final class Prune {
    private static final Set<Reason> IN_DOUBT = Set.of(
            Reason.Exempt.UNREAD,
            Reason.Exempt.OF_UNKNOWN_CLUSTER,
            Reason.Exempt.MAYBE_OTHER_CLUSTER,
            Reason.Exempt.SUMMARY_ILLEGIBLE);

    private final List<Destination> destinations;
    private final RetentionCheck retention;
    private final Catalog catalog;
    private final Stores stores;
    private final LockedChange change;
    private final Reporter reporter;

    public Prune(List<Destination> destinations, RetentionCheck retention, LockedChange change, Reporter reporter) {
        this.destinations = destinations;
        this.retention = retention;
        this.catalog = retention.catalog();
        this.stores = catalog.stores();
        this.change = change;
        this.reporter = reporter;
    }

    public Outcome run(boolean dryRun) {
        return change.run(
                dryRun,
                changes -> destinations.stream()
                        .filter(each -> stores.isChosen(each.store()))
                        .forEach(each -> change.in(each.store(), changes, () -> prune(each, changes))
                                .ifPresent(cause -> changes.retentionFailed(each.store(), cause))));
    }

    /** Tells whose copies are ours, by a snapshot that has just been taken. */
    public void learn(Summary saved) {
        retention.own().learn(saved.compared() ? saved.origin() : saved.unsettledOrigin());
    }

    /**
     * Prunes a store that has got its new copy.
     *
     * @param asked whether to do so even if its policy does not say so
     */
    public void afterSave(Store store, boolean asked, ChangeLog changes) {
        destinations.stream()
                .filter(each -> each.store().equals(store)
                        && (asked || each.policy().get().afterEachSave()))
                .forEach(each -> prune(each, changes));
    }

    private void prune(Destination destination, ChangeLog changes) {
        Store store = destination.store();
        change.leaveNode(changes);
        Optional<Failure> failure = changes.in(store, () -> {
            if (stores.formatOf(store).appendOnly()) {
                reporter.report(new BackupEvent.AppendOnly(store));
                return;
            }
            var _ = store.prefix(); // Its settings may be unusable.
            Policy policy = destination.policy().get();
            if (policy.doubt().isPresent()) {
                reporter.report(new BackupEvent.NotPruned(store, policy.doubt().get()));
                return;
            }
            reporter.report(new BackupEvent.Pruning(store, policy));
            catalog.whileRemovingFrom(store, () -> apply(policy, store, changes));
        });
        failure.ifPresent(cause -> changes.retentionFailed(store, cause));
    }

    private void apply(Policy policy, Store store, ChangeLog changes) {
        List<Copy> listed = catalog.afresh(store).stream().map(StoredCopy::copy).toList();
        Optional<Copy> justSaved = changes.savedIn(store);
        justSaved.ifPresent(copy -> requireListed(copy, listed));
        List<Decision> weighed = retention.decide(policy, listed, List.of());
        Optional<Copy> awaited = awaitedBaseline(weighed);
        Optional<Copy> withKeys = lastWithKeys(weighed, store);
        List<Decision> decisions = weighed.stream()
                .map(decision -> {
                    Optional<Copy> copy = Optional.of(decision.copy());
                    // A wrong clock may make others look newer than the one just saved.
                    return decision.unless(copy.equals(withKeys), Reason.Exempt.HAS_KEYS)
                            .unless(copy.equals(justSaved), Reason.Exempt.JUST_SAVED)
                            .unless(copy.equals(awaited), Reason.Exempt.NOT_COMPARED_WITH);
                })
                .toList();
        reportOutsiders(policy.series(), listed, decisions);
        changes.decided(decisions);
        reportUncounted(decisions, !changes.outcome().suspicions().isEmpty());
        List<Copy> surplus = decisions.stream()
                .filter(not(Decision::keep))
                .map(Decision::copy)
                .toList();
        if (!surplus.isEmpty() && !changes.isDryRun()) {
            change.hold(store);
        }
        Removals.remove(store, surplus, changes, reporter);
    }

    /**
     * The good copy that would go though no later one could be compared with it, as when it is too slow to fetch. Those may
     * be of a wiped etcd.
     */
    private Optional<Copy> awaitedBaseline(List<Decision> oldestFirst) {
        Predicate<StoredCopy> isUncompared =
                copy -> copy.summary().filter(not(Summary::compared)).isPresent();
        return countedAndGood(oldestFirst)
                .findFirst()
                .filter(isUncompared)
                .flatMap(_ -> countedAndGood(oldestFirst)
                        .filter(isUncompared.negate())
                        .findFirst())
                .map(StoredCopy::copy);
    }

    /** Later copies may have gone without the node's keys, and would not bring back a node that is lost whole. */
    private Optional<Copy> lastWithKeys(List<Decision> oldestFirst, Store store) {
        return stores.formatOf(store).includesKeys()
                ? countedAndGood(oldestFirst)
                        .filter(copy -> StoredKeys.digestOf(copy).isPresent())
                        .findFirst()
                        .map(StoredCopy::copy)
                : Optional.empty();
    }

    /** Newest first, and none if all stay anyway. */
    private Stream<StoredCopy> countedAndGood(List<Decision> oldestFirst) {
        return oldestFirst.stream().allMatch(Decision::keep)
                ? Stream.empty()
                : oldestFirst.reversed().stream()
                        .filter(decision -> !(decision.reasons().getFirst() instanceof Reason.Exempt))
                        .map(decision -> catalog.get(decision.copy()))
                        .filter(copy -> copy.verdict().isGood());
    }

    /** A store can say that it took an upload and not have it. */
    private static void requireListed(Copy saved, List<Copy> listed) {
        if (listed.stream().noneMatch(copy -> copy.name().equals(saved.name()) && copy.size() == saved.size())) {
            throw Failure.of(
                    "the store does not list " + saved.location() + " as it was just saved, so nothing there is pruned",
                    "check it with `etcd-snapshot verify`");
        }
    }

    /** k3s would prune these too, so an operator who comes from there may expect us to. */
    private void reportOutsiders(String series, List<Copy> listed, List<Decision> decisions) {
        Set<Copy> weighed = decisions.stream().map(Decision::copy).collect(toSet());
        List<Copy> outsiders = listed.stream()
                .filter(copy -> copy.name().toString().startsWith(series) && !weighed.contains(copy))
                .toList();
        if (!outsiders.isEmpty()) {
            reporter.report(new BackupEvent.OutsideTheSeries(series, outsiders));
        }
    }

    /** @param suspect whether the snapshot just saved is, so that those in doubt may be the last good ones */
    private void reportUncounted(List<Decision> decisions, boolean suspect) {
        Instant now = retention.clock().instant();
        for (Decision decision : decisions) {
            if (decision.copy().isFromTheFuture(now)) {
                reporter.report(new BackupEvent.KeptFromTheFuture(decision.copy()));
            }
        }
        // The server takes no lock, and may have pruned one while it was being read.
        List<StoredCopy> doubtful = decisions.reversed().stream()
                .filter(decision -> IN_DOUBT.contains(decision.reasons().getFirst()))
                .map(decision -> catalog.get(decision.copy()))
                .filter(copy -> copy.obstacle().isEmpty() || copy.store().holds(copy.name()))
                .toList();
        if (!doubtful.isEmpty() && !suspect) {
            reporter.warn("Keeping " + StoredCopy.inDoubt(doubtful)
                    + ". If they are yours and no longer needed, remove them with `etcd-snapshot delete`.");
        }
    }
}
