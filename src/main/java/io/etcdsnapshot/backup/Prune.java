package io.etcdsnapshot.backup;

import io.etcdsnapshot.retention.Retention;
import io.etcdsnapshot.snapshot.Storage;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** Removes the snapshots that no rule keeps. */
public final class Prune {
    public static Outcome run(Resources resources, Policy policy, boolean dryRun) {
        return LockedChange.change(resources, dryRun, ledger -> {
            for (Storage storage : resources.storages()) {
                apply(resources, ledger, storage, resources.completed(policy, storage), Set.of());
            }
        });
    }

    /** @param justSaved kept whatever the policy says, in case a wrong clock makes others look newer */
    static void apply(Resources resources, ChangeLog ledger, Storage storage, Policy policy, Set<String> justSaved) {
        ledger.in(storage, () -> {
                    Store store = resources.store(storage);
                    resources.log().info(announcement(resources, store, policy));
                    List<Retention.Verdict> verdicts = new Verdicts(resources, store, policy)
                            .on(store.list(), List.of()).stream()
                                    .map(verdict -> !verdict.keep()
                                                    && justSaved.contains(
                                                            verdict.snapshot().name())
                                            ? new Retention.Verdict(verdict.snapshot(), true, "just saved")
                                            : verdict)
                                    .toList();
                    ledger.weighed(verdicts);
                    warnOfUncounted(resources, verdicts);
                    Removals.remove(
                            store,
                            verdicts.stream()
                                    .filter(verdict -> !verdict.keep())
                                    .map(Retention.Verdict::snapshot)
                                    .toList(),
                            ledger,
                            resources.log());
                })
                .ifPresent(failure -> ledger.retentionFailed(storage, failure));
    }

    private static String announcement(Resources resources, Store store, Policy policy) {
        Retention retention = policy.in(store.storage());
        String applying = retention.isOff()
                ? "Retention is below 1, so nothing is pruned of the "
                : "Applying snapshot " + retention.settings() + " to ";
        return store.storage() == Storage.LOCAL
                ? applying + "local snapshots with prefix " + policy.series() + " in "
                        + resources.local().directory()
                : applying + "snapshots stored in " + store.location(policy.series())
                        + (policy.perNode()
                                ? " (scope node: counted for each node)"
                                : " (scope cluster: all nodes share the count)");
    }

    private static void warnOfUncounted(Resources resources, List<Retention.Verdict> verdicts) {
        Instant now = resources.clock().instant();
        for (Retention.Verdict verdict : verdicts) {
            if (verdict.snapshot().isFromTheFuture(now)) {
                resources
                        .log()
                        .warn(verdict.snapshot().location()
                                + " is dated in the future, so it is kept and not counted; check the clocks.");
            }
        }
        long doubtful = verdicts.stream()
                .filter(verdict -> verdict.reason().equals(Verdicts.MAYBE_FOREIGN))
                .count();
        if (doubtful > 0) {
            resources
                    .log()
                    .warn(
                            "Keeping " + Text.count(doubtful, "object")
                                    + " marked with a cluster id, because without the API server we cannot tell that it is ours.");
        }
    }

    private Prune() {}
}
