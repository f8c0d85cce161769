package io.etcdsnapshot.retention;

/**
 * How one series is pruned in one store.
 *
 * @param afterEachSave whether a save prunes it without being asked to
 */
public record Policy(String series, Retention retention, Scope scope, boolean afterEachSave) {
    /** Whose copies are counted together. */
    public enum Scope {
        CLUSTER,
        NODE
    }

    public Policy forSeries(String other) {
        return new Policy(other, retention, scope, afterEachSave);
    }
}
