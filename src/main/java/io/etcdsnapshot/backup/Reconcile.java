package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.etcd.Etcd;
import io.etcdsnapshot.records.RecentChanges;
import io.etcdsnapshot.records.Reconciler;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.s3.S3Store;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Brings the cluster's records up to date, on demand or after a change. */
public final class Reconcile {
    public static Reconciler.Result run(Resources resources, boolean dryRun) {
        if (!resources.settings().records()) {
            throw Failure.usage("reconcile has nothing to do under --no-records", "leave that out");
        }
        resources.local().requireDirectory();
        Attempt<List<Store>> stores = Attempt.of(
                () -> resources.storages().stream().map(resources::store).toList());
        Reconciler.Scope scope = scope(resources, stores.value().orElse(List.of(resources.local())));
        Reconciler.Result result;
        if (dryRun) {
            result = reconciler(resources).rehearse(scope);
        } else {
            try (var _ = LockedChange.lock(resources)) {
                result = reconciler(resources).run(scope, RecentChanges.NONE);
            }
        }
        return new Reconciler.Result(
                result.steps(),
                result.entries(),
                Stream.concat(stores.failure().stream(), result.failures().stream())
                        .toList());
    }

    /** The job itself is done by now, so whatever goes wrong here is worth one warning and no more. */
    static void after(Resources resources, ChangeLog ledger) {
        if (!resources.keepsRecords()) {
            resources.log().debug("Skipping the cluster's records: there is no kubeconfig, or --no-records is set");
            return;
        }
        List<Store> stores = resources.storages().stream()
                .filter(storage -> !ledger.gotNowhereIn(storage))
                .flatMap(storage -> Attempt.of(() -> resources.store(storage)).value().stream())
                .toList();
        Attempt<Reconciler.Result> attempt =
                Attempt.of(() -> reconciler(resources).run(scope(resources, stores), ledger.news()));
        attempt.value()
                .ifPresent(result -> result.steps()
                        .forEach(step -> resources
                                .log()
                                .debug(step.getClass().getSimpleName() + " ETCDSnapshotFile " + step.name())));
        attempt.failure()
                .or(() -> attempt.value()
                        .flatMap(result -> result.failures().stream().findFirst()))
                .or(() -> resources.facts().trouble())
                .filter(failure -> !ledger.outcome().failures().contains(failure))
                .ifPresent(failure ->
                        resources.log().warn("The ETCDSnapshotFile records may be out of date: " + failure.sentence()));
    }

    private static Reconciler.Scope scope(Resources resources, List<Store> stores) {
        Optional<String> bucketPrefix =
                resources.usesS3() ? Attempt.of(resources::s3).value().map(S3Store::prefix) : Optional.empty();
        return new Reconciler.Scope(stores, bucketPrefix, () -> resources.askEtcd(Etcd::members));
    }

    private static Reconciler reconciler(Resources resources) {
        return new Reconciler(resources.cluster(), resources.node(), resources.clock(), resources.log());
    }

    private Reconcile() {}
}
