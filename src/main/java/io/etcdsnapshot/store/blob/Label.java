package io.etcdsnapshot.store.blob;

import java.io.Serializable;
import java.time.Instant;
import java.util.Map;

/**
 * What goes with a new blob.
 *
 * @param time from which a lock counts
 */
public record Label(Kind kind, String mediaType, Map<String, String> tags, Instant time) implements Serializable {
    public enum Kind {
        COPY,
        /** One of the small files that tell of a copy, or of the store. */
        SIDECAR,
        JOURNAL
    }

    public static final String JSON = "application/json";
    public static final String BYTES = "application/octet-stream";
}
