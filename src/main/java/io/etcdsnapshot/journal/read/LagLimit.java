package io.etcdsnapshot.journal.read;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.snapshot.StoreId;
import io.etcdsnapshot.text.Text;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/**
 * How far behind a journal may be.
 *
 * @param configured zero for no limit. If it is absent, only a journal that is in use is held to the usual one.
 */
public record LagLimit(Optional<Duration> configured) {
    /** An idle cluster's stores are up to five minutes behind, and may miss a turn. */
    public static final Duration USUAL = Duration.ofMinutes(15);

    /** One for each store that breaks it. */
    public List<Failure> breaches(List<Coverage> stores) {
        if (limit().isZero()) {
            return List.of();
        } else if (stores.isEmpty() && configured.isPresent()) {
            return List.of(Failure.of("there is no journal, though --max-lag is set", cure()));
        }
        return stores.stream()
                .filter(store -> configured.isPresent() ? store.isBehind(limit()) : store.isOverdue(limit()))
                .map(store -> store.failure().orElseGet(() -> breach(store)))
                .toList();
    }

    private Failure breach(Coverage store) {
        String subject = "the journal in the store " + store.store();
        return store.lag()
                .map(lag -> Failure.of(
                        subject + " is " + Text.duration(lag.truncatedTo(ChronoUnit.SECONDS))
                                + " behind, against a limit of " + Text.duration(limit()),
                        cure()))
                .orElseGet(() -> Failure.of(
                        subject + " holds nothing of this cluster",
                        store.store().equals(StoreId.LOCAL)
                                ? cure()
                                : "restart the journal if that store is new, or give it `no-journal: true`; otherwise "
                                        + cure()));
    }

    private Duration limit() {
        return configured.orElse(USUAL);
    }

    private String cure() {
        return "check `systemctl status etcd-snapshot-journal`, and run `etcd-snapshot doctor`"
                + (configured.isEmpty() ? "; if you have stopped the journal for good, set max-lag to 0" : "");
    }
}
