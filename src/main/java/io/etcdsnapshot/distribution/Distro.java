package io.etcdsnapshot.distribution;

import io.etcdsnapshot.os.Host;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The name of a {@link Distribution}, as {@code --distro} takes it. */
public enum Distro {
    K3S,
    RKE2,
    KUBEADM,
    ETCD;

    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }

    public static Optional<Distro> byId(String id) {
        return Stream.of(values()).filter(distro -> distro.id().equals(id)).findFirst();
    }

    /** Whether it is k3s or RKE2, whose servers share one layout and take snapshots of their own. */
    public boolean isRancher() {
        return this == K3S || this == RKE2;
    }

    /** The free space that its restore of a snapshot of this size takes. A server makes two more copies on the way. */
    public long roomToRestore(long size) {
        return isRancher() ? 3 * size + EtcdDataDir.ROOM_FOR_LOGS : size;
    }

    /** The share of a disk that should stay free. By default, kubeadm's kubelet evicts Pods below 15%, and that of k3s and RKE2 below 5%. */
    public int percentForKubelet() {
        return switch (this) {
            case KUBEADM -> 17;
            case K3S, RKE2 -> 10;
            case ETCD -> 0;
        };
    }

    /** The word in the names of labels, annotations, ConfigMaps and leases. */
    public String program() {
        return this == RKE2 ? "rke2" : "k3s";
    }

    public Path defaultConfig(Host host) {
        return isRancher() ? host.system("/etc/rancher/" + id() + "/config.yaml") : ownConfig(host);
    }

    /** The file that is ours on every distribution. */
    public static Path ownConfig(Host host) {
        return host.system("/etc/etcd-snapshot/config.yaml");
    }

    @Override
    public String toString() {
        return id();
    }
}
