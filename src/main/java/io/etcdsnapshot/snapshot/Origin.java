package io.etcdsnapshot.snapshot;

/**
 * Who took a snapshot, as far as its store remembers. What is unknown is empty.
 *
 * @param distro {@code k3s}, {@code rke2}, {@code kubeadm} or {@code etcd}
 * @param clusterId the UID of the {@code kube-system} Namespace
 */
public record Origin(String distro, String node, String clusterId, String tokenHash) {
    public static final Origin UNKNOWN = new Origin("", "", "", "");

    /** With a cluster id from a better source, if that has one. */
    public Origin withCluster(String id) {
        return id.isEmpty() ? this : new Origin(distro, node, id, tokenHash);
    }
}
