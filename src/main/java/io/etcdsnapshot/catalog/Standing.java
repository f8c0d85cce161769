package io.etcdsnapshot.catalog;

import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.snapshot.Verdict;
import io.etcdsnapshot.store.Store;
import java.util.Optional;

/**
 * What a store can tell of a copy without reading it.
 *
 * @param state absent if it has no summary that says
 * @param clusterId empty if it bears none
 * @param verdict absent if its store would not give the summaries
 */
public record Standing(Copy copy, Optional<Summary.State> state, String clusterId, Optional<Verdict> verdict) {
    static Standing of(Stores stores, Copy copy) {
        Store store = stores.holding(copy);
        return new Standing(
                copy,
                store.summary(copy).filter(summary -> summary.describes(copy)).flatMap(Summary::state),
                store.takenBy(copy).uid(),
                Optional.of(stores.verdict(copy)));
    }
}
