package io.etcdsnapshot.backup;

import io.etcdsnapshot.retention.Policy;
import io.etcdsnapshot.store.Store;
import java.util.function.Supplier;

/**
 * A store, and the retention that applies in it.
 *
 * @param policy worked out when it is needed, since part of it may come from the API server
 */
public record Destination(Store store, Supplier<Policy> policy) {}
