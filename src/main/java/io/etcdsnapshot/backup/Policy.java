package io.etcdsnapshot.backup;

import io.etcdsnapshot.retention.KeepRule;
import io.etcdsnapshot.retention.Retention;
import io.etcdsnapshot.snapshot.Storage;
import java.util.List;
import java.util.Optional;

/**
 * The retention that is configured.
 *
 * @param count {@code --snapshot-retention}, if it was set
 * @param s3Count {@code --s3-retention}, if it was set
 * @param defaultCount applies only when nothing else was set
 * @param perNode whether each node's objects are counted apart
 */
public record Policy(
        String series,
        Optional<Integer> count,
        Optional<Integer> s3Count,
        int defaultCount,
        List<KeepRule> rules,
        boolean perNode) {
    public static final int USUAL_COUNT = 5;

    public Retention local() {
        return retention(count, defaultCount);
    }

    public Retention s3() {
        return retention(s3Count.or(() -> count), USUAL_COUNT);
    }

    /** A count that is set below 1 turns pruning off, whatever rules there are. */
    private Retention retention(Optional<Integer> set, int byDefault) {
        return set.map(n -> Retention.of(n, n < 1 ? List.of() : rules))
                .orElseGet(() -> Retention.of(rules.isEmpty() ? byDefault : 0, rules));
    }

    Retention in(Storage storage) {
        return storage == Storage.LOCAL ? local() : s3();
    }

    Policy withS3Count(Optional<Integer> override) {
        return new Policy(series, count, override.or(() -> s3Count), defaultCount, rules, perNode);
    }

    Policy withDefaultCount(Optional<Integer> override) {
        return new Policy(series, count, s3Count, override.orElse(defaultCount), rules, perNode);
    }

    Policy forSeries(String other) {
        return new Policy(other, count, s3Count, defaultCount, rules, perNode);
    }
}
