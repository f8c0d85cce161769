package io.etcdsnapshot.catalog;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;

import io.etcdsnapshot.retention.Ownership;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.snapshot.Summary;
import io.etcdsnapshot.store.Store;
import java.util.EnumMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** An earlier good copy in a new snapshot's series, which may become its {@link Baseline}. */
record Predecessor(Store store, Copy copy, Kind kind, Optional<Summary> summary) {
    enum Kind {
        OURS,
        /** Ours, but it may itself have lost keys that nobody could miss at the time. */
        UNCOMPARED,
        FOREIGN,
        /** It has no summary, so only its pages can tell. */
        UNREAD
    }

    /**
     * A store's newest of each kind, down to the first that is simply ours.
     *
     * @param clusterId the new snapshot's, or empty
     */
    static List<Predecessor> in(
            Store store, Predicate<Copy> isGood, List<Copy> newestFirst, String clusterId, String node) {
        String lineage = clusterId.isEmpty() ? likelyCluster(store, newestFirst, node) : clusterId;
        var found = new EnumMap<Kind, Predecessor>(Kind.class);
        for (Copy copy : newestFirst) {
            Optional<Summary> summary = store.summary(copy);
            Kind kind = summary.map(known -> kindOf(known, lineage)).orElse(Kind.UNREAD);
            boolean tellsKeys = summary.map(known -> known.state().isPresent()).orElse(true);
            if (tellsKeys && !found.containsKey(kind) && isGood.test(copy)) {
                found.put(kind, new Predecessor(store, copy, kind, summary));
                if (kind == Kind.OURS) {
                    break;
                }
            }
        }
        return List.copyOf(found.values());
    }

    private static Kind kindOf(Summary summary, String lineage) {
        if (!Ownership.isOurs(lineage, summary.origin())) {
            return Kind.FOREIGN;
        }
        return summary.compared() ? Kind.OURS : Kind.UNCOMPARED;
    }

    /** A wiped etcd has no id. It is taken for what this node saved last, or else for what any node did. */
    private static String likelyCluster(Store store, List<Copy> newestFirst, String node) {
        return newestFirst.stream()
                .sorted(comparing(copy -> copy.name().seriesOn(node).isEmpty()))
                .flatMap(copy -> store.summary(copy).stream())
                .filter(summary -> summary.compared() || !summary.origin().uid().isEmpty())
                .map(summary -> summary.origin().clusterId())
                .filter(not(String::isEmpty))
                .findFirst()
                .orElse(Origin.NO_CLUSTER);
    }
}
