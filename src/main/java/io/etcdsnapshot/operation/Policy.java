package io.etcdsnapshot.operation;

import io.etcdsnapshot.snapshot.KeepRule;
import io.etcdsnapshot.snapshot.Retention;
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
        return Retention.of(count.orElse(rules.isEmpty() ? defaultCount : 0), rules);
    }

    public Retention s3() {
        return Retention.of(s3Count.or(() -> count).orElse(rules.isEmpty() ? USUAL_COUNT : 0), rules);
    }

    Retention in(Storage storage) {
        return storage == Storage.LOCAL ? local() : s3();
    }

    Policy withS3Count(Optional<Integer> override) {
        return new Policy(series, count, override.or(() -> s3Count), defaultCount, rules, perNode);
    }

    Policy forSeries(String other) {
        return new Policy(other, count, s3Count, defaultCount, rules, perNode);
    }
}
