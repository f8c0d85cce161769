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
import io.etcdsnapshot.catalog.CopyChecker;
import io.etcdsnapshot.catalog.NodeIdentity;
import io.etcdsnapshot.catalog.OwnCluster;
import io.etcdsnapshot.catalog.Stores;
import io.etcdsnapshot.catalog.Verification;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.retention.Ownership;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.retention.Reason;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Store;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Removes the copies that no rule keeps. */
public final class Prune {
    private final Stores stores;
    private final List<Destination> destinations;
    private final NodeIdentity self;
    private final OwnCluster own;
    private final CopyChecker checker;
    private final LockedChange change;
    private final Clock clock;
    private final Reporter reporter;

    public Prune(
            Stores stores,
            List<Destination> destinations,
            NodeIdentity self,
            OwnCluster own,
            CopyChecker checker,
            LockedChange change,
            Clock clock,
            Reporter reporter) {
        this.stores = stores;
        this.destinations = destinations;
        this.self = self;
        this.own = own;
        this.checker = checker;
        this.change = change;
        this.clock = clock;
        this.reporter = reporter;
    }

    public Outcome run(boolean dryRun) {
        return change.run(
                dryRun,
                changes -> destinations.stream()
                        .filter(each -> stores.isChosen(each.store()))
                        .forEach(each -> prune(each, changes)));
    }

    /**
     * Prunes under the lock of a save. A store whose new copy failed keeps all its old ones.
     *
     * @param asked whether to prune each store, or only those whose policy says so
     */
    public void afterSave(Origin saved, boolean asked, ChangeLog changes) {
        own.learn(saved.clusterId());
        for (Destination each : destinations) {
            // The disk may have got a copy unasked, and must not fill up with those while a store stays down.
            boolean inUse = stores.isChosen(each.store())
                    || changes.savedIn(each.store()).isPresent();
            if (inUse
                    && !changes.hasFailed(each.store())
                    && (asked || each.policy().get().afterEachSave())) {
                prune(each, changes);
            }
        }
    }

    private void prune(Destination destination, ChangeLog changes) {
        Store store = destination.store();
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
            List<Copy> listed = store.list();
            Optional<Copy> justSaved = changes.savedIn(store);
            justSaved.ifPresent(copy -> requireListed(copy, listed));
            List<Decision> weighed =
                    new RetentionCheck(stores, store, policy, self, own, clock).decide(listed, Map.of());
            Optional<Copy> awaited = awaitedBaseline(weighed, store);
            Optional<Copy> withKeys = lastWithKeys(weighed, store);
            List<Decision> decisions = weighed.stream()
                    .map(decision -> !decision.keep() && withKeys.equals(Optional.of(decision.copy()))
                            ? new Decision(decision.copy(), Reason.Exempt.HAS_KEYS)
                            : decision)
                    .map(decision -> decision.keep() ? decision : secondThoughts(decision, store, justSaved, awaited))
                    .toList();
            reportOutsiders(policy.series(), listed, decisions);
            changes.decided(decisions);
            reportUncounted(decisions);
            Removals.remove(
                    store,
                    decisions.stream()
                            .filter(not(Decision::keep))
                            .map(Decision::copy)
                            .toList(),
                    changes,
                    reporter);
        });
        failure.ifPresent(cause -> changes.retentionFailed(store, cause));
    }

    /**
     * The good copy that would go though no later one could be compared with it, as when it is too slow to fetch. Those may
     * be of a wiped etcd.
     */
    private Optional<Copy> awaitedBaseline(List<Decision> oldestFirst, Store store) {
        if (oldestFirst.stream().allMatch(Decision::keep)) {
            return Optional.empty();
        }
        boolean uncomparedSince = false;
        for (Decision decision : oldestFirst.reversed()) {
            Copy copy = decision.copy();
            if (decision.reasons().getFirst() instanceof Reason.Exempt
                    || !stores.verdict(copy).isGood()) {
                continue;
            } else if (store.summary(copy).map(Summary::compared).orElse(true)) {
                return uncomparedSince ? Optional.of(copy) : Optional.empty();
            }
            uncomparedSince = true;
        }
        return Optional.empty();
    }

    /** Later copies may have gone without the node's keys, and would not bring back a node that is lost whole. */
    private Optional<Copy> lastWithKeys(List<Decision> oldestFirst, Store store) {
        if (!stores.formatOf(store).includesKeys() || oldestFirst.stream().allMatch(Decision::keep)) {
            return Optional.empty();
        }
        return oldestFirst.reversed().stream()
                .filter(decision -> !(decision.reasons().getFirst() instanceof Reason.Exempt))
                .map(Decision::copy)
                .filter(copy -> store.summary(copy)
                                .flatMap(summary -> summary.envelope().keys())
                                .isPresent()
                        && stores.verdict(copy).isGood())
                .findFirst();
    }

    private Decision secondThoughts(Decision removal, Store store, Optional<Copy> justSaved, Optional<Copy> awaited) {
        Copy copy = removal.copy();
        if (justSaved.equals(Optional.of(copy))) {
            // A wrong clock may make others look newer.
            return new Decision(copy, Reason.Exempt.JUST_SAVED);
        } else if (awaited.equals(Optional.of(copy))) {
            return new Decision(copy, Reason.Exempt.NOT_COMPARED_WITH);
        }
        return exemptionInPages(copy, store)
                .map(reason -> new Decision(copy, reason))
                .orElse(removal);
    }

    /** A file that the server or an earlier release wrote bears no id but the one in its pages. */
    private Optional<Reason> exemptionInPages(Copy copy, Store store) {
        if (store.file(copy).isEmpty()
                || own.id().isEmpty()
                || store.summary(copy).isPresent()) {
            return Optional.empty();
        }
        return switch (checker.verify(store, copy, Database.Depth.PAGES)) {
            case Verification.Intact intact
            when !Ownership.isOurs(own.id(), intact.summary().origin()) -> Optional.of(Reason.Exempt.OTHER_CLUSTER);
            case Verification.Intact intact
            when intact.summary().origin().clusterId().isEmpty()
                    && intact.pageReport() instanceof PageReport.Unchecked unchecked ->
                keptUnread(copy, unchecked.why());
            // The server takes no lock, and may have pruned it meanwhile.
            case Verification.Unreadable(var _, var cause)
            when store.holds(copy.name()) -> keptUnread(copy, cause.problem());
            case Verification.Encrypted _ -> keptUnread(copy, "it is encrypted and has no summary");
            case Verification _ -> Optional.empty();
        };
    }

    private Optional<Reason> keptUnread(Copy copy, String why) {
        reporter.report(new BackupEvent.KeptUnread(copy, why));
        return Optional.of(Reason.Exempt.UNREAD);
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

    private void reportUncounted(List<Decision> decisions) {
        Instant now = clock.instant();
        for (Decision decision : decisions) {
            if (decision.copy().isFromTheFuture(now)) {
                reporter.report(new BackupEvent.KeptFromTheFuture(decision.copy()));
            }
        }
        long doubtful = decisions.stream()
                .filter(decision -> decision.reasons().contains(Reason.Exempt.MAYBE_OTHER_CLUSTER))
                .count();
        if (doubtful > 0) {
            reporter.report(new BackupEvent.KeptOfUnknownCluster(
                    decisions.getFirst().copy().store(), doubtful));
        }
    }
}
