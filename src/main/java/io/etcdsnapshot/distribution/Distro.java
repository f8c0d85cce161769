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
