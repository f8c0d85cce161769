package io.etcdsnapshot.database;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.database.bolt.Row;
import io.etcdsnapshot.database.bolt.Slice;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Works out which leases the live keys have. No revision tells when a lease is granted or revoked. */
final class Leases {
    /** For a lease that had ended before anyone could ask about it. Without a row, its keys would never expire. */
    static final long INVENTED_TTL = 60;

    private final Map<String, Slice> stored;
    private final KeyHash hash = KeyHash.random();
    private final Map<Long, Long> leaseOfKey = new HashMap<>();
    private final Map<Long, Long> ttls = new HashMap<>();

    /** @param stored the rows of the {@code lease} bucket */
    Leases(Map<String, Slice> stored) {
        this.stored = stored;
    }

    /** Of a row of that bucket. */
    static long ttlIn(Slice lease) throws IOException {
        return Fields.integerIn(lease, 2, INVENTED_TTL);
    }

    /** @param ttl 0 if it is unknown */
    void see(Change change, long ttl) throws IOException {
        if (change.lease() != 0) {
            leaseOfKey.put(hash.of(change.key()), change.lease());
        } else if (!leaseOfKey.isEmpty()) {
            leaseOfKey.remove(hash.of(change.key()));
        }
        if (ttl > 0) {
            ttls.put(change.lease(), ttl);
        }
    }

    Set<Long> stored() {
        return stored.keySet().stream()
                .map(key -> ByteBuffer.wrap(key.getBytes(ISO_8859_1)).getLong())
                .collect(toSet());
    }

    /** Their TTLs, or 0 where none has been seen. */
    Map<Long, Long> inUse() {
        return Set.copyOf(leaseOfKey.values()).stream().collect(toMap(id -> id, id -> ttls.getOrDefault(id, 0L)));
    }

    /** The rows that the bucket is to have. */
    SortedMap<String, Slice> rowsOf(Map<Long, Long> kept) {
        var rows = new TreeMap<String, Slice>();
        kept.forEach((id, ttl) -> {
            String key = Row.text(ByteBuffer.allocate(Long.BYTES).putLong(id).array());
            Slice old = ttl > 0 ? null : stored.get(key);
            rows.put(
                    key,
                    requireNonNullElseGet(
                            old,
                            () -> Slice.of(new Message()
                                    .number(1, id)
                                    .number(2, ttl > 0 ? ttl : INVENTED_TTL)
                                    .toBytes())));
        });
        return rows;
    }
}
