package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.SnapshotNames;
import io.etcdsnapshot.snapshot.Storage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * How one store's backups stand.
 *
 * @param newest the newest that looks whole and has a past time in its name; nothing else makes a store fresh
 * @param failure why the store could not be read
 */
public record Freshness(
        Storage storage,
        String location,
        int count,
        long size,
        Optional<Copy> newest,
        Optional<Duration> age,
        boolean stale,
        Optional<Failure> failure) {
    public static List<Freshness> of(Resources resources, Catalog.Filter filter, Duration maxAge) {
        Catalog catalog = Catalog.readEach(resources, filter);
        Instant now = resources.clock().instant();
        return catalog.storages().stream()
                .map(storage -> of(resources, catalog, storage, now, maxAge))
                .toList();
    }

    private static Freshness of(Resources resources, Catalog catalog, Storage storage, Instant now, Duration maxAge) {
        List<Copy> held = catalog.snapshots().stream()
                .filter(snapshot -> snapshot.storage() == storage)
                .toList();
        Attempt<Optional<Copy>> search = Attempt.of(() -> held.reversed().stream()
                .filter(snapshot -> SnapshotNames.timeOf(snapshot.name()).isPresent()
                        && !snapshot.isFromTheFuture(now)
                        && resources.store(storage).looksWhole(snapshot))
                .findFirst());
        Optional<Copy> newest = search.value().flatMap(found -> found);
        Optional<Duration> age = newest.map(snapshot -> Duration.ofSeconds(
                Math.max(0, now.getEpochSecond() - snapshot.created().getEpochSecond())));
        return new Freshness(
                storage,
                Attempt.of(() -> resources.store(storage).prefix()).value().orElse(""),
                held.size(),
                held.stream().mapToLong(Copy::size).sum(),
                newest,
                age,
                age.filter(since -> since.compareTo(maxAge) <= 0).isEmpty(),
                Optional.ofNullable(catalog.failures().get(storage)).or(search::failure));
    }
}
