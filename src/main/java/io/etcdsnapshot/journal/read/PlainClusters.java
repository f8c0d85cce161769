package io.etcdsnapshot.journal.read;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.journal.format.Span;
import io.etcdsnapshot.snapshot.Origin;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Tells apart the journals of etcd clusters that hold no Kubernetes, and so have no id but etcd's own. A restore changes that, so
 * two nodes are taken to be of one cluster if they have ever followed the same.
 */
record PlainClusters(SortedMap<String, Set<Long>> idsByNode) {
    static PlainClusters of(List<Span> spans) {
        var ids = new TreeMap<String, Set<Long>>();
        spans.stream()
                .filter(PlainClusters::isPlain)
                .forEach(span -> span.chain()
                        .note()
                        .ifPresent(note -> ids.computeIfAbsent(span.chain().id().node(), _ -> new HashSet<>())
                                .add(note.etcdCluster())));
        return new PlainClusters(ids);
    }

    private static boolean isPlain(Span span) {
        return span.base().origin().clusterId().equals(Origin.NO_CLUSTER);
    }

    /** The nodes of other clusters than this one's. There are none if it has no journal itself. */
    List<String> strangersTo(String node) {
        Set<Long> own = idsByNode.get(node);
        return idsByNode.entrySet().stream()
                .filter(other -> own != null && Collections.disjoint(own, other.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    boolean isStrangerTo(String node, Span span) {
        return isPlain(span) && strangersTo(node).contains(span.chain().id().node());
    }

    /** Refuses to guess for a node that has no journal among several clusters'. */
    void requireDecidedFor(String node) {
        if (!idsByNode.containsKey(node)
                && idsByNode.keySet().stream()
                        .anyMatch(other -> !strangersTo(other).isEmpty())) {
            throw Failure.usage(
                    "there are journals of several etcd clusters, kept by " + String.join(", ", idsByNode.keySet()),
                    "choose one with --node-name NAME");
        }
    }
}
