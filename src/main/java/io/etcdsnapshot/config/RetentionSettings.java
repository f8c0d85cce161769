package io.etcdsnapshot.config;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.retention.KeepRule;
import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.retention.Retention;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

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

    /**
     * The count that this node's server was started with takes the place of the default.
     *
     * @param serversCount fails if there is an API server that cannot tell us now
     */
    public Policy onDisk(Supplier<Optional<Integer>> serversCount) {
        return policy(count, serversCount, defaultCount, Policy.Scope.CLUSTER, false);
    }

    /** The count in the config Secret overrides flags and files. */
    public Policy inS3(Optional<Integer> secretsCount, Supplier<Optional<Integer>> serversCount) {
        Optional<Integer> own = secretsCount.or(() -> s3Count);
        return policy(own.or(() -> count), serversCount, USUAL_COUNT, s3Scope, own.isPresent());
    }

    /** Any rule of a named store's own takes the place of all the general ones. */
    public Policy in(NamedStore store, Supplier<Optional<Integer>> serversCount) {
        NamedStore.Keeping own = store.keeping();
        if (own.isSet() || store.terms().appendOnly()) {
            return new RetentionSettings(series, own.count(), Optional.empty(), 0, own.rules(), own.scope())
                    .policy(own.count(), Optional::empty, 0, own.scope(), own.afterEachSave());
        }
        return policy(count, serversCount, USUAL_COUNT, own.scope(), false);
    }

    private Policy policy(
            Optional<Integer> set,
            Supplier<Optional<Integer>> serversCount,
            int byDefault,
            Policy.Scope scope,
            boolean afterEachSave) {
        if (set.isPresent() || !rules.isEmpty()) {
            // A count that is set below 1 turns pruning off, whatever rules there are.
            boolean off = set.filter(n -> n < 1).isPresent();
            return new Policy(series, Retention.of(set.orElse(0), off ? List.of() : rules), scope, afterEachSave);
        }
        Attempt<Integer> asked = Attempt.of(() -> serversCount.get().orElse(byDefault));
        return new Policy(series, Retention.of(asked.value().orElse(0), rules), scope, afterEachSave, asked.failure());
    }
}
