package io.etcdsnapshot.config;

import io.etcdsnapshot.retention.KeepRule;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.retention.Retention;
import java.util.List;
import java.util.Optional;

/**
 * The retention that is configured. Two more counts are known only to the cluster, and complete it.
 *
 * @param count {@code --snapshot-retention}, if it was set
 * @param s3Count {@code --s3-retention}, if it was set
 * @param defaultCount applies on disk when nothing else was set
 */
public record RetentionSettings(
        String series,
        Optional<Integer> count,
        Optional<Integer> s3Count,
        int defaultCount,
        List<KeepRule> rules,
        Policy.Scope s3Scope) {
    public static final int USUAL_COUNT = 5;

    /** The count that this node's server was started with takes the place of the default. */
    public Policy onDisk(Optional<Integer> serversCount) {
        return new Policy(series, retention(count, serversCount.orElse(defaultCount)), Policy.Scope.CLUSTER, false);
    }

    /** The count in the config Secret overrides flags and files. */
    public Policy inS3(Optional<Integer> secretsCount) {
        Optional<Integer> own = secretsCount.or(() -> s3Count);
        return new Policy(series, retention(own.or(() -> count), USUAL_COUNT), s3Scope, own.isPresent());
    }

    /** A count that is set below 1 turns pruning off, whatever rules there are. */
    private Retention retention(Optional<Integer> set, int byDefault) {
        return set.map(n -> Retention.of(n, n < 1 ? List.of() : rules))
                .orElseGet(() -> Retention.of(rules.isEmpty() ? byDefault : 0, rules));
    }
}
