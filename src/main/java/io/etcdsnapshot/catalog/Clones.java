package io.etcdsnapshot.catalog;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.function.BinaryOperator.maxBy;
import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Origin;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The etcds that were restored from a cluster, or it from them, and that have run beside it. A clone has our uid. Unlike the
 * etcd that a restore has replaced, it has gone on saving since this node first saved one of its own.
 *
 * @param lastSaved by the id of each
 * @param ownEtcds the ids of those that this node has saved
 */
record Clones(Map<String, Instant> lastSaved, Set<String> ownEtcds) {
    static final Clones NONE = new Clones(Map.of(), Set.of());

    /** One etcd that this node has saved, and when any node first did. */
    private record Life(EtcdIdentity etcd, Instant since) {
        boolean includes(EtcdIdentity other) {
            return etcd.sharesId(other) || etcd.sharesChosenPeerUrl(other);
        }
    }

    static Clones of(Origin node, List<StoredCopy> newestFirst) {
        List<StoredCopy> kin = newestFirst.stream()
                .filter(copy -> node.cluster().uid().isPresent()
                        && node.cluster()
                                .uid()
                                .equals(copy.originIfTold().cluster().uid())
                        && etcdOf(copy).isComplete())
                .toList();
        List<Life> lives = livesOf(node, kin);
        var lastSaved = new HashMap<String, Instant>();
        // A restore of this node begins a new life, and must not make it forget who ran beside an earlier one.
        for (int i = 0; i < lives.size(); i++) {
            List<Life> fromThen = lives.subList(i, lives.size());
            kin.stream()
                    .filter(copy -> !copy.created().isBefore(fromThen.getFirst().since())
                            && !etcdOf(copy).id().isEmpty()
                            && !copy.originIfTold().sharesNode(node)
                            && fromThen.stream().noneMatch(life -> life.includes(etcdOf(copy))))
                    .forEach(copy -> lastSaved.merge(etcdOf(copy).id(), copy.created(), maxBy(naturalOrder())));
        }
        return new Clones(
                Map.copyOf(lastSaved),
                lives.stream().map(life -> life.etcd().id()).collect(toSet()));
    }

    /** Oldest first. */
    private static List<Life> livesOf(Origin node, List<StoredCopy> newestFirst) {
        return newestFirst.stream()
                .filter(copy -> copy.originIfTold().sharesNode(node))
                .map(Clones::etcdOf)
                .collect(Collectors.toMap(EtcdIdentity::id, etcd -> etcd, (newer, _) -> newer))
                .values()
                .stream()
                .map(etcd -> new Life(
                        etcd,
                        newestFirst.stream()
                                .filter(copy -> etcd.sharesId(etcdOf(copy)))
                                .map(StoredCopy::created)
                                .min(naturalOrder())
                                .orElseThrow()))
                .sorted(comparing(Life::since))
                .toList();
    }

    private static EtcdIdentity etcdOf(StoredCopy copy) {
        return copy.originIfTold().etcd();
    }

    boolean isEmpty() {
        return lastSaved.isEmpty();
    }

    boolean haveTaken(StoredCopy copy) {
        return !isEmpty() && lastSaved.containsKey(etcdOf(copy).id());
    }

    /** For each clone, our last copies that are no later than its last. Without those, one that has stopped would pass for our former self. */
    List<StoredCopy> witnessesAmong(List<StoredCopy> ours) {
        return lastSaved.values().stream()
                .flatMap(last -> ClusterCopies.lasts(ours.stream()
                                .filter(copy -> !copy.created().isAfter(last))
                                .sorted(StoredCopy.OLDEST_FIRST)
                                .toList())
                        .stream())
                .toList();
    }
}
