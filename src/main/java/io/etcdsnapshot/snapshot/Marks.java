package io.etcdsnapshot.snapshot;

import java.util.Map;

/**
 * What a store keeps beside a copy.
 *
 * @param metadata what Rancher wants stored with each snapshot
 */
public record Marks(Origin origin, Map<String, String> metadata) {}
