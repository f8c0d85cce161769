package io.etcdsnapshot.retention;

import io.etcdsnapshot.snapshot.Copy;
import java.util.List;

/** What retention decided for one copy. */
public record Decision(Copy copy, List<Reason> reasons) {
    public Decision(Copy copy, Reason reason) {
        this(copy, List.of(reason));
    }

    public boolean keep() {
        return !(reasons.getFirst() instanceof Reason.Beyond);
    }
}
