package io.etcdsnapshot.retention;

/** Why a copy stays, or goes. */
public sealed interface Reason {
    record ChosenBy(KeepRule rule) implements Reason {}

    /** The oldest copy stays while a calendar rule has periods to spare. */
    record Oldest(KeepRule.Cadence cadence) implements Reason {}

    /** The reason holds only once damaged and suspect copies are left out of the count. */
    record AmongGood(Reason reason) implements Reason {}

    /** No rule keeps it. This is the only reason for which a copy goes. */
    record Beyond(Retention retention) implements Reason {}

    /** The copy stays without being weighed. */
    enum Exempt implements Reason {
        PRUNING_IS_OFF,
        FROM_THE_FUTURE,
        JUST_SAVED,
        /** No later good copy could be compared with an earlier one, so each may be of a wiped etcd. */
        NOT_COMPARED_WITH,
        /** It is the newest good copy that came with the node's keys. */
        HAS_KEYS,
        LINK,
        LINKED_TO,
        /** Its summary cannot be read, so it may be good, or another cluster's. */
        SUMMARY_ILLEGIBLE,
        /** Only its pages say whose it is, and they could not be read. */
        UNREAD,
        /** It could not be read, and would stay if it were good. */
        NOT_EXAMINED,
        OTHER_CLUSTER,
        /** It shows that a cluster with our id has run beside ours. */
        WITNESS_OF_A_CLONE,
        /** Nothing shows whose it is. */
        OF_UNKNOWN_CLUSTER,
        /** It bears a cluster's id, and we could not find out our own. */
        MAYBE_OTHER_CLUSTER
    }
}
