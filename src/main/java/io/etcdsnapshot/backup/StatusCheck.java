package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.store.Store;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Finds how fresh each store's copies are. */
public final class StatusCheck {
    private final Listing listing;
    private final Clock clock;

    public StatusCheck(Listing listing, Clock clock) {
        this.listing = listing;
        this.clock = clock;
    }

    public List<Freshness> run(Catalog.Filter filter, Duration maxAge) {
        Catalog catalog = listing.ofEach(filter);
        Instant now = clock.instant();
        return catalog.stores().stream()
                .map(store -> of(store, catalog, now, maxAge))
                .toList();
    }

    private static Freshness of(Store store, Catalog catalog, Instant now, Duration maxAge) {
        List<Copy> held = catalog.in(store);
        Attempt<Optional<Copy>> search = Attempt.of(() -> held.reversed().stream()
                .filter(copy -> copy.name().time().isPresent() && !copy.isFromTheFuture(now) && store.looksWhole(copy))
                .findFirst());
        Optional<Copy> newest = search.value().flatMap(found -> found);
        Optional<Duration> age = newest.map(copy -> Duration.ofSeconds(
                Math.max(0, now.getEpochSecond() - copy.created().getEpochSecond())));
        Attempt<String> location = Attempt.of(store::prefix);
        return new Freshness(
                store.id(),
                location.value().orElse(""),
                held.size(),
                held.stream().mapToLong(Copy::size).sum(),
                newest,
                age,
                age.map(since -> since.compareTo(maxAge) > 0).orElse(true),
                Optional.ofNullable(catalog.failures().get(store.id()))
                        .or(search::failure)
                        .or(location::failure));
    }
}
