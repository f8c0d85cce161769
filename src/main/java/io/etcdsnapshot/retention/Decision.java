package io.etcdsnapshot.retention;

import io.etcdsnapshot.snapshot.Copy;
import java.util.List;

/** What retention decided for one copy. */
public record Decision(Copy copy, List<Reason> reasons) {
    public Decision(Copy copy, Reason reason) {
        this(copy, List.of(reason));
    }

    /** Keeps a copy after all that no rule does. */
    public Decision unless(boolean exempt, Reason.Exempt why) {
        return exempt && !keep() ? new Decision(copy, why) : this;
    }

    public boolean keep() {
        return !(reasons.getFirst() instanceof Reason.Beyond);
    }
}
