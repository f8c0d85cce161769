package io.etcdsnapshot.snapshot;

/**
 * Who took a snapshot, as far as its store remembers. What is unknown is empty.
 *
 * @param distro {@code k3s}, {@code rke2}, {@code kubeadm} or {@code etcd}
 * @param clusterId the UID of the {@code kube-system} Namespace
 */
public record Origin(String distro, String node, String clusterId, String tokenHash) {
    public static final Origin UNKNOWN = new Origin("", "", "", "");

    /**
     * Stands as the id of a plain etcd that holds no Kubernetes cluster. A copy with an empty id may be anybody's, but one
     * with this id is no cluster's to count or to prune.
     */
    public static final String NO_CLUSTER = "none";

    /** The UID alone: empty also for {@link #NO_CLUSTER}. */
    public String uid() {
        return clusterId.equals(NO_CLUSTER) ? "" : clusterId;
    }

    /** With a cluster id from a better source, if that has one. */
    public Origin withCluster(String id) {
        return id.isEmpty() ? this : new Origin(distro, node, id, tokenHash);
    }
}
