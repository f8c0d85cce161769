package io.etcdsnapshot.retention;

import io.etcdsnapshot.base.Failure;
import java.util.Optional;

/**
 * How one series is pruned in one store.
 *
 * @param afterEachSave whether a save prunes it without being asked to
 * @param doubt why the retention that applies could not be found out, in which case it is off
 */
public record Policy(String series, Retention retention, Scope scope, boolean afterEachSave, Optional<Failure> doubt) {
    public Policy(String series, Retention retention, Scope scope, boolean afterEachSave) {
        this(series, retention, scope, afterEachSave, Optional.empty());
    }
    /** Whose copies are counted together. */
    public enum Scope {
        CLUSTER,
        NODE
    }

    public Policy forSeries(String other) {
        return new Policy(other, retention, scope, afterEachSave, doubt);
    }
}
