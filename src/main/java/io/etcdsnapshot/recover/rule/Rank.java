package io.etcdsnapshot.recover.rule;

/**
 * The order in which kinds are made. Those of one rank go side by side. Whatever holds data comes before whatever might
 * make an empty one in its place.
 */
public enum Rank {
    DEFINITIONS,
    NAMESPACES_AND_CLASSES,
    VOLUMES,
    CLAIMS,
    ROLES_AND_ACCOUNTS,
    SETTINGS,
    PODS,
    /** A stored Pod has had its defaults, perhaps from an older LimitRange. The Pods that controllers will make have not. */
    LIMITS,
    WORKLOADS,
    /** A workload may be what serves their webhooks, or what they scale. */
    CUSTOM_RESOURCES,
    QUOTAS,
    ADMISSION;

    /** Whoever administers one namespace may not see these, and can do without. */
    public boolean mayBeHidden() {
        return compareTo(NAMESPACES_AND_CLASSES) <= 0;
    }

    /** A quota does until it has been counted, and a webhook until its Pods run. */
    public boolean canRefuseOthers() {
        return this == QUOTAS || this == ADMISSION;
    }
}
