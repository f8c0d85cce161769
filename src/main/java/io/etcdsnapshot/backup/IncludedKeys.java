package io.etcdsnapshot.backup;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.store.Store;
import io.etcdsnapshot.store.StoreFormat;
import java.util.Optional;
import java.util.function.Supplier;

/** The keys that are to go with a copy. Trouble with them never costs the copy itself. */
public record IncludedKeys(Attempt<Optional<KeyBundle>> gathered) {
    public static IncludedKeys of(boolean wanted, Supplier<Optional<KeyBundle>> keys) {
        return new IncludedKeys(Attempt.of(wanted ? keys : Optional::empty));
    }

    public Optional<KeyBundle> bundle() {
        return gathered.value().flatMap(found -> found);
    }

    /** Tells of a copy that went without. If they were required, its store counts as failed, so that the copies which have keys stay. */
    public void account(Store store, StoreFormat terms, Copy copy, ChangeLog changes, Reporter reporter) {
        boolean required = terms.keys() == StoreFormat.Keys.REQUIRED;
        if (terms.includesKeys() && gathered instanceof Attempt.Failed<Optional<KeyBundle>>(var cause)) {
            Failure failure = cause.within(copy.location() + " is stored without the node's keys");
            if (required) {
                changes.failed(store, failure);
            } else {
                reporter.warn(failure.sentence() + ". Set include-keys to false if you keep them elsewhere.");
            }
        } else if (required && bundle().isEmpty()) {
            reporter.warn(
                    copy.location()
                            + " is stored without keys, because this node has no server token or PKI that goes with that snapshot.");
        }
    }
}
