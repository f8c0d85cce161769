package io.etcdsnapshot.distribution;

import java.util.List;
import java.util.Optional;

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

    /** Whether its etcd runs as root, so that it does not matter whose a new directory is. */
    default boolean runsAsRoot() {
        return false;
    }

    /** What the operator should know before agreeing to a restore here. */
    default List<String> remarks() {
        return List.of();
    }
}
