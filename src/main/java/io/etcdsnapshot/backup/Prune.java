package io.etcdsnapshot.backup;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.retention.Decision;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.retention.Reason;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.store.Store;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Removes the copies that no rule keeps. */
public final class Prune {
    private final List<Destination> destinations;
    private final NodeIdentity self;
    private final LockedChange change;
    private final Clock clock;
    private final Reporter reporter;

    public Prune(
            List<Destination> destinations, NodeIdentity self, LockedChange change, Clock clock, Reporter reporter) {
        this.destinations = destinations;
        this.self = self;
        this.change = change;
        this.clock = clock;
        this.reporter = reporter;
    }

    public Outcome run(boolean dryRun) {
        return change.run(dryRun, changes -> destinations.forEach(each -> prune(each, Set.of(), changes)));
    }

    /**
     * Prunes under the lock of a save. A store whose new copy failed keeps all its old ones.
     *
     * @param asked whether to prune each store, or only those whose policy says so
     */
    void afterSave(SnapshotName saved, boolean asked, ChangeLog changes) {
        for (Destination each : destinations) {
            if (!changes.hasFailed(each.store())
                    && (asked || each.policy().get().afterEachSave())) {
                prune(each, Set.of(saved), changes);
            }
        }
    }

    /** @param justSaved kept whatever the policy says, in case a wrong clock makes others look newer */
    private void prune(Destination destination, Set<SnapshotName> justSaved, ChangeLog changes) {
        Store store = destination.store();
        Optional<Failure> failure = changes.in(store, () -> {
            Policy policy = destination.policy().get();
            reporter.report(new BackupEvent.Pruning(store, policy));
            List<Decision> decisions = new RetentionCheck(store, policy, self, clock)
                    .decide(store.list(), List.of()).stream()
                            .map(decision -> !decision.keep()
                                            && justSaved.contains(
                                                    decision.copy().name())
                                    ? new Decision(decision.copy(), Reason.Exempt.JUST_SAVED)
                                    : decision)
                            .toList();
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
            reporter.report(new BackupEvent.KeptOfUnknownCluster(doubtful));
        }
    }
}
