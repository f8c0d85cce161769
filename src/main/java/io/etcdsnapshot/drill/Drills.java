package io.etcdsnapshot.drill;

import io.etcdsnapshot.snapshot.StoreId;
import java.util.List;

/**
 * What one run of {@code drill} did.
 *
 * @param passedOver the stores whose key is not on this machine
 */
public record Drills(List<DrillResult> results, List<StoreId> passedOver, List<Unproved> neverProved) {
    public enum Claim {
        /** A copy from the store can be decrypted and restored. */
        OPENS,
        /** An etcd starts on it. */
        BOOTS
    }

    /** What no drill has shown of a store, as far as the results in that store tell. */
    public record Unproved(StoreId store, Claim claim) {}

    public static Drills cutShort(List<StoreId> stores) {
        return new Drills(stores.stream().map(DrillResult::cutShort).toList(), List.of(), List.of());
    }
}
