package io.etcdsnapshot.inspect;

import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.Usage;
import io.etcdsnapshot.kube.object.ObjectKey;
import io.etcdsnapshot.read.OpenSnapshot;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * What a snapshot is, and what takes its room.
 *
 * @param kinds the largest first; a key that is no object's counts under the start of its path
 * @param objects the largest live values
 * @param rewritten the keys whose history is largest, each with the number of its earlier rows
 */
public record Overview(
        OpenSnapshot snapshot,
        String clusterId,
        long keys,
        Usage usage,
        List<Share> kinds,
        List<Share> namespaces,
        List<Share> objects,
        List<Share> rewritten) {
    /** What the rows of some keys take. */
    public record Share(String name, long keys, long liveBytes, long historyBytes) {
        private static final Comparator<Share> LARGEST_FIRST =
                Comparator.comparingLong(Share::bytes).reversed().thenComparing(Share::name);

        public long bytes() {
            return liveBytes + historyBytes;
        }

        Share plus(Share other) {
            return new Share(name, keys + other.keys, liveBytes + other.liveBytes, historyBytes + other.historyBytes);
        }
    }

    /** The state must have all of its keys. It reads no value but the definitions of custom resources. */
    public static Overview of(ClusterState state, int top) {
        var count = new Count(state, top);
        Usage usage = Usage.of(state.snapshot().database(), state.keys(), count::see);
        return new Overview(
                state.snapshot(),
                state.clusterId(),
                count.kinds.values().stream().mapToLong(Share::keys).sum(),
                usage,
                largest(count.kinds.values(), top),
                largest(count.namespaces.values(), top),
                largest(count.objects, top),
                largest(count.rewritten.values(), top));
    }

    private static List<Share> largest(Collection<Share> shares, int top) {
        return shares.stream().sorted(Share.LARGEST_FIRST).limit(top).toList();
    }

    private static final class Count {
        /** A plain etcd's keys may have no start in common. Past this many groups, the rest are counted as one. */
        private static final int MOST_GROUPS = 50_000;

        private final ClusterState state;
        private final int top;
        private final Map<String, Share> kinds = new HashMap<>();
        private final Map<String, Share> namespaces = new HashMap<>();
        private final Map<Key, Share> rewritten = new HashMap<>();
        private final Queue<Share> objects = new PriorityQueue<>(Share.LARGEST_FIRST.reversed());

        Count(ClusterState state, int top) {
            this.state = state;
            this.top = top;
        }

        void see(Key key, long bytes, boolean live) {
            Optional<ObjectKey> object = state.objectAt(key);
            add(kinds, object.map(at -> state.kinds().of(at).resource()).orElseGet(() -> startOf(key)), bytes, live);
            if (object.isPresent() && !object.get().namespace().isEmpty()) {
                add(namespaces, object.get().namespace(), bytes, live);
            }
            if (!live) {
                addHistory(key, bytes);
            } else if (objects.size() < top || bytes >= objects.element().bytes()) {
                objects.add(new Share(key.toString(), 1, bytes, 0));
                if (objects.size() > top) {
                    objects.remove();
                }
            }
        }

        /** When there are too many, the smaller half is forgotten. A key that is written all the time is never in that for long. */
        private void addHistory(Key key, long bytes) {
            rewritten.merge(key, new Share(key.toString(), 1, 0, bytes), Share::plus);
            if (rewritten.size() > MOST_GROUPS) {
                long median = rewritten.values().stream()
                        .mapToLong(Share::bytes)
                        .sorted()
                        .skip(MOST_GROUPS / 2)
                        .findFirst()
                        .orElseThrow();
                rewritten.values().removeIf(share -> share.bytes() <= median);
            }
        }

        private static void add(Map<String, Share> groups, String name, long bytes, boolean live) {
            String group = groups.size() < MOST_GROUPS || groups.containsKey(name) ? name : "(others)";
            groups.merge(group, live ? new Share(group, 1, bytes, 0) : new Share(group, 0, 0, bytes), Share::plus);
        }

        /** Up to its first slash but a leading one, or up to its second among an API server's own notes. */
        private String startOf(Key key) {
            String text = key.toString();
            String prefix = state.prefix().text();
            int slash = text.indexOf('/', text.startsWith(prefix) ? prefix.length() : 1);
            return slash < 0 ? text : text.substring(0, slash + 1);
        }
    }
}
