package io.etcdsnapshot.snapshot;

import java.util.Map;
import java.util.Optional;

/**
 * What a store keeps beside a copy.
 *
 * @param metadata what Rancher wants stored with each snapshot
 */
public record Marks(Origin origin, Map<String, String> metadata, Optional<KeysFile> keys) {
    public Marks(Origin origin, Map<String, String> metadata) {
        this(origin, metadata, Optional.empty());
    }
}
