package io.etcdsnapshot.restore;

import io.etcdsnapshot.distribution.MemberTarget;
import io.etcdsnapshot.distribution.RestoreTarget;
import io.etcdsnapshot.distribution.ServerTarget;

/** One way to replace a node's data. It makes its plan, and begins if that is approved. */
sealed interface RestoreMethod permits MemberRestore, ServerRestore {
    static RestoreMethod of(RestoreTarget target, RestorePlanner planner) {
        return switch (target) {
            case MemberTarget member -> new MemberRestore(member, planner);
            case ServerTarget server -> new ServerRestore(server, planner);
        };
    }

    /** Refuses what can be refused before a snapshot is fetched. */
    void requireFit();

    Ending restore(Preflight preflight);

    /** Has this node join a cluster that another has restored. */
    Ending rejoin();
}
