package io.etcdsnapshot.etcd;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.text.GoValues;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * How near a member's database is to the size at which etcd takes no more writes.
 *
 * @param quota absent if nothing tells it
 */
public record Fullness(long size, long revision, Optional<Long> quota, boolean hasNoSpaceAlarm) {
    /** What etcd takes unless it is given another. */
    public static final long USUAL_QUOTA = 2L << 30;

    private static final Pattern QUOTA_METRIC =
            Pattern.compile("(?m)^etcd_server_quota_backend_bytes (\\d[\\d.e+]{0,30})$");

    /** By the value of etcd's flag, in which 0 means the usual one and less means none. */
    public static Optional<Long> quotaOf(String flag) {
        return GoValues.integer(flag.isEmpty() ? "0" : flag)
                .filter(bytes -> bytes >= 0)
                .map(bytes -> bytes == 0 ? USUAL_QUOTA : bytes);
    }

    /** Before 3.6, etcd tells it nowhere else. */
    static Optional<Long> quotaIn(String metrics) {
        return QUOTA_METRIC
                .matcher(metrics)
                .results()
                .findFirst()
                .map(found -> Json.parseWhole(found.group(1).getBytes(UTF_8)).asLong())
                .filter(bytes -> bytes > 0);
    }

    public boolean isNearlyFull() {
        return size >= quota.orElse(USUAL_QUOTA) * 0.8;
    }

    /** The commands that give a full database its room back, each to follow the first words of an etcdctl command. */
    public static List<String> cure(long revision) {
        return List.of("compact " + revision + " --physical", "defrag --cluster --command-timeout=5m", "alarm disarm");
    }
}
