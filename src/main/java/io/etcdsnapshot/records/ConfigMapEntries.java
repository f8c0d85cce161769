package io.etcdsnapshot.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.kube.ServerNames;
import io.etcdsnapshot.snapshot.SnapshotName;
import io.etcdsnapshot.snapshot.Suffix;
import io.etcdsnapshot.store.s3.Bucket;
import io.etcdsnapshot.text.Json;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The data of the ConfigMap from which Rancher takes snapshots' sizes. A server's controller derives it from the
 * records, but only while one node holds the right leases; we derive the same text, whoever holds them.
 */
public record ConfigMapEntries(Map<String, String> data) {
    private static final int SIZE_LIMIT = 1 << 20;

    static ConfigMapEntries in(Optional<JsonNode> configMap) {
        return new ConfigMapEntries(
                configMap.map(map -> Json.strings(map.path("data"))).orElse(Map.of()));
    }

    /** The keys whose value differs in {@code next}. An empty value is a removal. */
    Map<String, Optional<String>> changesTo(ConfigMapEntries next) {
        return Stream.concat(data.keySet().stream(), next.data.keySet().stream())
                .filter(key -> !Objects.equals(data.get(key), next.data.get(key)))
                .collect(toMap(
                        key -> key, key -> Optional.ofNullable(next.data.get(key)), (same, _) -> same, TreeMap::new));
    }

    /**
     * The entries that go with these records. Only a record with extra metadata gets one.
     *
     * @param obsolete keys to drop, unless a record still calls for them
     */
    public ConfigMapEntries following(List<StoredRecord> records, Set<String> obsolete) {
        Map<String, List<StoredRecord>> described = records.stream()
                .filter(record -> record.deleted().isEmpty()
                        && !record.content().metadata().isEmpty())
                .collect(groupingBy(record -> record.content().key()));
        var next = new HashMap<String, String>();
        var keys = new HashSet<>(described.keySet());
        long total = 0;
        for (Map.Entry<String, String> present : data.entrySet()) {
            String key = present.getKey();
            if (obsolete.contains(key)) {
                continue;
            }
            if (isSnapshotKey(key)) {
                keys.add(key);
            } else {
                next.put(key, present.getValue());
                total += size(key, present.getValue());
            }
        }
        var encoded = new HashMap<Map<String, String>, String>();
        // Only a few hundred entries fit, so the text of the older ones is never made.
        for (String key : newestFirst(keys)) {
            String entry = entryFor(key, described.getOrDefault(key, List.of()), encoded);
            total += size(key, entry);
            if (total > SIZE_LIMIT) {
                break;
            }
            next.put(key, entry);
        }
        return new ConfigMapEntries(next);
    }

    /** Two nodes can hold files of one name. The entry stays with whichever has it. */
    private String entryFor(String key, List<StoredRecord> records, Map<Map<String, String>, String> encoded) {
        List<String> entries = records.stream()
                .sorted(comparing(StoredRecord::name))
                .map(StoredRecord::content)
                .map(record -> entry(record, encoded.computeIfAbsent(record.metadata(), ConfigMapEntries::encode)))
                .toList();
        String present = data.getOrDefault(key, "");
        return entries.isEmpty() || entries.contains(present) ? present : entries.getFirst();
    }

    private static List<String> newestFirst(Set<String> keys) {
        record Dated(Instant time, String key) {}
        return keys.stream()
                .map(key -> new Dated(SnapshotName.parse(key).time().orElse(Instant.EPOCH), key))
                .sorted(comparing(Dated::time).thenComparing(Dated::key).reversed())
                .map(Dated::key)
                .toList();
    }

    private static int size(String key, String entry) {
        return key.length() + entry.getBytes(UTF_8).length;
    }

    private static boolean isSnapshotKey(String key) {
        return ServerNames.STORES.stream().anyMatch(store -> key.startsWith(store + "-"));
    }

    /** What each entry says about where its snapshot is. */
    Map<String, CopyAddress> addresses() {
        return data.entrySet().stream()
                .filter(entry -> isSnapshotKey(entry.getKey()))
                .collect(toMap(Map.Entry::getKey, entry -> {
                    JsonNode json = Json.parse(entry.getValue().getBytes(UTF_8));
                    return new CopyAddress(
                            json.path("nodeName").asText(),
                            json.path("location").asText());
                }));
    }

    /** A file that has lost its sidecar may still have its metadata here. */
    SnapshotRecord lendMetadataTo(SnapshotRecord record) {
        String entry = record.metadata().isEmpty() && !data.isEmpty() ? data.get(record.key()) : null;
        if (entry == null) {
            return record;
        }
        try {
            return record.withMetadata(Json.strings(Json.parse(Base64.getDecoder()
                    .decode(Json.parse(entry.getBytes(UTF_8)).path("metadata").asText()))));
        } catch (IllegalArgumentException notBase64) {
            return record;
        }
    }

    static String entry(SnapshotRecord record) {
        return entry(record, encode(record.metadata()));
    }

    private static String encode(Map<String, String> metadata) {
        return base64(Json.compact(Json.object(metadata)));
    }

    private static String entry(SnapshotRecord record, String metadata) {
        ObjectNode entry = Json.object().put("name", record.file());
        Json.putUnlessEmpty(entry, "location", record.location());
        entry.put("metadata", metadata);
        record.error().ifPresent(message -> Json.putUnlessEmpty(entry, "message", base64(message)));
        Json.putUnlessEmpty(entry, "nodeName", record.holder());
        entry.put("createdAt", record.created().toString());
        if (record.size() != 0) {
            entry.put("size", record.size());
        }
        entry.put("status", record.error().isEmpty() ? "successful" : "failed");
        record.bucket().ifPresent(bucket -> describe(bucket, entry.putObject("s3Config")));
        return Json.compact(entry.put("compressed", record.file().endsWith(Suffix.ZIP.text())));
    }

    private static void describe(Bucket bucket, ObjectNode s3) {
        Json.putUnlessEmpty(s3, "bucket", bucket.name());
        Json.putUnlessEmpty(s3, "bucketLookup", bucket.lookup());
        Json.putUnlessEmpty(s3, "endpoint", bucket.endpoint());
        Json.putUnlessEmpty(s3, "endpointCA", bucket.ca());
        Json.putUnlessEmpty(s3, "folder", bucket.folder());
        Json.putUnlessEmpty(s3, "region", bucket.region());
        if (bucket.insecure()) {
            s3.put("insecure", true);
        }
        if (bucket.skipVerify()) {
            s3.put("skipSSLVerify", true);
        }
        s3.put("timeout", "0s");
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
