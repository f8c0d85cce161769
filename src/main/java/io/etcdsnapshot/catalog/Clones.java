package io.etcdsnapshot.catalog;

import static java.util.stream.Collectors.toSet;

import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Origin;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The etcds that were restored from a cluster, or it from them, and that have run beside it. A clone has our uid, but so has the
 * etcd that a restore has replaced. Only the times of their copies tell the two apart.
 *
 * @param ownEtcds the ids of those that this node has saved
 */
record Clones(List<Life> lives, Set<String> ownEtcds) {
    static final Clones NONE = new Clones(List.of(), Set.of());

    /** One etcd, as its copies show it. */
    record Life(EtcdIdentity etcd, Set<String> nodes, Instant first, Instant last) {
        static Life of(EtcdIdentity etcd, List<StoredCopy> kin) {
            List<StoredCopy> copies =
                    kin.stream().filter(copy -> etcd.sharesId(etcdOf(copy))).toList();
            List<Instant> times = copies.stream().map(StoredCopy::created).toList();
            return new Life(
                    etcd,
                    copies.stream().map(copy -> copy.originIfTold().node()).collect(toSet()),
                    Collections.min(times),
                    Collections.max(times));
        }

        boolean sharesAMemberWith(EtcdIdentity other) {
            return etcd.sharesId(other) || etcd.sharesChosenPeerUrl(other);
        }

        boolean ranBeside(Life other) {
            return !first.isAfter(other.last)
                    && !other.first.isAfter(last)
                    && !sharesAMemberWith(other.etcd)
                    && Collections.disjoint(nodes, other.nodes);
        }

        /** One from within this life, or else one from each side of it. */
        Stream<StoredCopy> witnessesIn(List<StoredCopy> oldestFirst) {
            Optional<StoredCopy> before = oldestFirst.reversed().stream()
                    .filter(copy -> !copy.created().isAfter(last))
                    .findFirst();
            Optional<StoredCopy> after = before.filter(copy -> copy.created().isBefore(first))
                    .flatMap(_ -> oldestFirst.stream()
                            .filter(copy -> copy.created().isAfter(last))
                            .findFirst());
            return Stream.concat(before.stream(), after.stream());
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
        List<EtcdIdentity> own = kin.stream()
                .filter(copy -> copy.originIfTold().sharesNode(node))
                .map(Clones::etcdOf)
                .toList();
        if (own.isEmpty()) {
            return NONE;
        }
        Life current = Life.of(own.getFirst(), kin);
        Set<String> ownEtcds = own.stream().map(EtcdIdentity::id).collect(toSet());
        Set<String> savedSince = kin.stream()
                .filter(copy -> !copy.created().isBefore(current.first)
                        && !copy.originIfTold().sharesNode(node)
                        && !current.sharesAMemberWith(etcdOf(copy)))
                .map(copy -> etcdOf(copy).id())
                .collect(toSet());
        List<Life> all = livesAmong(kin);
        // Of two that ran side by side before ours began, only this node's own copies tell which it has replaced.
        return new Clones(
                all.stream()
                        .filter(life -> savedSince.contains(life.etcd.id())
                                || (!ownEtcds.contains(life.etcd.id())
                                        && !current.sharesAMemberWith(life.etcd)
                                        && all.stream().anyMatch(life::ranBeside)))
                        .toList(),
                ownEtcds);
    }

    private static List<Life> livesAmong(List<StoredCopy> newestFirst) {
        return newestFirst.stream()
                .map(Clones::etcdOf)
                .filter(etcd -> !etcd.id().isEmpty())
                .collect(Collectors.toMap(EtcdIdentity::id, etcd -> etcd, (newer, _) -> newer))
                .values()
                .stream()
                .map(etcd -> Life.of(etcd, newestFirst))
                .toList();
    }

    private static EtcdIdentity etcdOf(StoredCopy copy) {
        return copy.originIfTold().etcd();
    }

    boolean isEmpty() {
        return lives.isEmpty();
    }

    boolean haveTaken(StoredCopy copy) {
        return lives.stream()
                .anyMatch(clone -> clone.etcd.id().equals(etcdOf(copy).id()));
    }

    /** Without these, a clone that has stopped would pass for our former self. Each node and series has its own. */
    Stream<StoredCopy> witnessesAmong(List<StoredCopy> ours) {
        return ClusterCopies.runs(ours.stream().sorted(StoredCopy.OLDEST_FIRST).toList()).stream()
                .flatMap(run -> lives.stream().flatMap(clone -> clone.witnessesIn(run)));
    }
}
