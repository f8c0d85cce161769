package io.etcdsnapshot.distribution;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.snapshot.Member;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.Supplier;

/** A node whose etcd starts on a data directory that we write. */
public sealed interface MemberTarget extends RestoreTarget permits KubeadmTarget, PlainTarget {
    @Override
    default void requireReplaceable() {
        site().ifPresent(EtcdDataDir::requireSwappable);
    }

    /** The member that this node is set up to be. */
    default Optional<KubeadmManifest.Identity> identity() {
        return Optional.empty();
    }

    /**
     * What a snapshot and the operator say of a cluster whose node is lost.
     *
     * @param members by name
     * @param listed whether those are the operator's, and not the snapshot's
     * @param objects finds one by its path in etcd, such as {@code minions/cp1}
     */
    record LostCluster(
            List<Member> stored,
            SortedMap<String, List<String>> members,
            boolean listed,
            Optional<String> chosen,
            boolean comesBackAlone,
            Optional<String> savedBy,
            Function<String, Optional<JsonNode>> objects) {}

    /**
     * How a machine with no control plane gets one.
     *
     * @param keys with the further files that this takes
     * @param leftToDo the lines that say what to run after the restore
     */
    record Founding(KubeadmManifest.Identity identity, KeyPlacement keys, List<String> leftToDo) {}

    /** Empty unless this machine has yet to become a node. */
    default Optional<Founding> founding(Supplier<LostCluster> lost) {
        return Optional.empty();
    }

    /**
     * The lines that say what to run, if the snapshot's cluster goes by the address of a member that the restored one lacks.
     *
     * @param peerUrls of all the restored cluster's members
     * @param objects as in a {@link LostCluster}
     */
    default List<String> onAddressesThatAreGone(
            List<Member> stored,
            Collection<List<String>> peerUrls,
            Supplier<Function<String, Optional<JsonNode>>> objects) {
        return List.of();
    }

    /** Whether its etcd runs as root, so that it does not matter whose a new directory is. */
    default boolean runsAsRoot() {
        return false;
    }

    /** What the operator should know before agreeing to a restore here. */
    default List<String> remarks() {
        return List.of();
    }
}
