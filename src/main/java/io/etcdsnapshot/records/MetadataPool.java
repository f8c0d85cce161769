package io.etcdsnapshot.records;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Rancher's extra metadata is kilobytes that thousands of records repeat. Kept once, it does not make the heap grow. */
final class MetadataPool {
    private final Map<Map<String, String>, Map<String, String>> seen = new ConcurrentHashMap<>();

    Map<String, String> shared(Map<String, String> metadata) {
        return seen.computeIfAbsent(metadata, first -> first);
    }
}
