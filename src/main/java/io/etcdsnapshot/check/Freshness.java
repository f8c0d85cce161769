package io.etcdsnapshot.check;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * How one cluster's backups stand in one store.
 *
 * @param location empty if the store's settings are unusable
 * @param newest the newest good one of this cluster that has a past time in its name; nothing else makes a store fresh
 * @param verdicts on every copy but the bad ones of other clusters, if they were asked for and could be had
 * @param checks absent if the store would not say
 * @param failure why the store could not be read
 */
public record Freshness(
        StoreId store,
        String location,
        int count,
        long size,
        Optional<Copy> newest,
        Optional<Duration> age,
        boolean stale,
        Optional<List<Verdict>> verdicts,
        Optional<LastChecks> checks,
        Optional<Failure> failure) {

    public static Freshness cutShort(StoreId store) {
        return unreadable(store, "", Failure.of("the check was cut short"));
    }

    static Freshness unreadable(Store store, Failure why) {
        return unreadable(store.id(), Attempt.of(store::prefix).value().orElse(""), why);
    }

    private static Freshness unreadable(StoreId store, String location, Failure why) {
        return new Freshness(
                store,
                location,
                0,
                0,
                Optional.empty(),
                Optional.empty(),
                true,
                Optional.empty(),
                Optional.empty(),
                Optional.of(why));
    }

    public Optional<Long> count(Class<? extends Verdict> kind) {
        return verdicts.map(all -> all.stream().filter(kind::isInstance).count());
    }
}
