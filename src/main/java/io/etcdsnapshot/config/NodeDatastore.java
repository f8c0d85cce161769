package io.etcdsnapshot.config;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.database.Alarm;
import io.etcdsnapshot.database.ChangeSource;
import io.etcdsnapshot.database.Datastore;
import io.etcdsnapshot.database.SnapshotSource;
import io.etcdsnapshot.etcd.EtcdClient;
import io.etcdsnapshot.etcd.EtcdConnection;
import io.etcdsnapshot.etcd.Fullness;
import io.etcdsnapshot.kine.KineSource;
import io.etcdsnapshot.kine.SqliteFiles;
import io.etcdsnapshot.scratch.ScratchSpace;
import io.etcdsnapshot.snapshot.Suspicion;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * The node's etcd, or its SQLite file. It looks at each use, since a starting server has neither yet, and a restore can change which.
 *
 * @param isServed whether the node's API server answers
 * @param precondition is run before the file is touched
 */
public record NodeDatastore(
        EtcdSettings settings,
        EtcdClient etcd,
        Supplier<ScratchSpace> scratch,
        BooleanSupplier isServed,
        Runnable precondition,
        Clock clock,
        Reporter reporter)
        implements Datastore {
    /** A running server renews its leases every few seconds. */
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(10);

    @Override
    public void offerEach(Offer<SnapshotSource> offer) {
        offerEachMember(offer::take);
    }

    public void offerEachMember(Offer<ChangeSource> offer) {
        Optional<KineSource> sqlite = sqlite();
        if (sqlite.isEmpty()) {
            etcd.offerEachMember(offer::take);
            return;
        }
        offer.take(sqlite.get(), true).ifPresent(failure -> {
            throw failure;
        });
    }

    public Optional<KineSource> sqlite() {
        return settings.sqlite().map(files -> {
            precondition.run();
            settings.distribution().requireOwnDatastore(reporter);
            return new KineSource(files, scratch.get(), () -> doubtsOf(files), () -> requireStillOn(files), reporter);
        });
    }

    private List<Suspicion> doubtsOf(SqliteFiles files) {
        Instant written = files.lastWritten();
        return written.plus(LONGEST_SILENCE).isBefore(clock.instant()) && isServed.getAsBoolean()
                ? List.of(new Suspicion(
                        Suspicion.Kind.UNUSED_SOURCE,
                        "the API server is up, yet nothing has written to " + files + " since "
                                + written.truncatedTo(ChronoUnit.SECONDS)))
                : List.of();
    }

    private void requireStillOn(SqliteFiles files) {
        if (settings.sqlite().isEmpty()) {
            throw Failure.of("the server no longer keeps its data in " + files);
        }
    }

    /** Whether it is this node's own, found without being told. */
    public boolean isDiscovered() {
        return settings.isDiscovered();
    }

    /** A server's etcd may keep its metrics from its clients, so its own settings come first. */
    public Fullness fullnessOf(EtcdConnection member) {
        Optional<String> configured = isDiscovered() ? settings.distribution().etcdQuota() : Optional.empty();
        return new Fullness(
                member.status().databaseSize(),
                member.status().revision(),
                configured.flatMap(Fullness::quotaOf).or(member::quota),
                member.alarms().contains(Alarm.NOSPACE));
    }

    /** Empty on SQLite, which has no quota, and if etcd does not answer. */
    public Optional<Fullness> fullness() {
        return settings.sqlite().isPresent()
                ? Optional.empty()
                : reporter.attempt("etcd's quota", () -> etcd.use(this::fullnessOf));
    }

    /** A file needs no server. */
    public void requireAnswer() {
        if (settings.sqlite().isEmpty()) {
            var _ = etcd.use(EtcdConnection::status);
        }
    }
}
