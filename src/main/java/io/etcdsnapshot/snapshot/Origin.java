package io.etcdsnapshot.snapshot;

/**
 * Who took a snapshot, and of what. Text that is unknown is empty.
 *
 * @param distro {@code k3s}, {@code rke2}, {@code kubeadm} or {@code etcd}
 */
public record Origin(String distro, String node, ClusterId cluster, String tokenHash) {
    public static final Origin UNKNOWN = new Origin("", "", new ClusterId.Unknown(EtcdIdentity.UNKNOWN), "");

    public EtcdIdentity etcd() {
        return cluster.etcd();
    }

    public Origin withCluster(ClusterId other) {
        return new Origin(distro, node, other, tokenHash);
    }

    public Origin onNode(String other) {
        return new Origin(distro, other, cluster, tokenHash);
    }

    public boolean sharesNode(Origin other) {
        return !node.isEmpty() && node.equals(other.node);
    }

    /** False only if both tokens are known, and differ. */
    public boolean mayShareToken(Origin other) {
        return tokenHash.isEmpty() || other.tokenHash.isEmpty() || tokenHash.equals(other.tokenHash);
    }
}
