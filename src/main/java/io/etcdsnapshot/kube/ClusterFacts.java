package io.etcdsnapshot.kube;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What the API server adds to one run. It is all optional: a backup needs only etcd and a disk.
 *
 * @param trouble why the id or the metadata is missing
 */
public record ClusterFacts(
        String id, Map<String, String> extraMetadata, List<ClusterNode> nodes, Optional<Failure> trouble) {
    public static final ClusterFacts NONE = new ClusterFacts("", Map.of(), List.of(), Optional.empty());

    /**
     * Asks for each fact, whatever became of the others.
     *
     * @param withId whether there is a shared store, which alone needs the id
     */
    public static ClusterFacts ask(Cluster cluster, boolean withId, Reporter reporter) {
        Attempt<Map<String, String>> metadata = Attempt.of(cluster::extraMetadata);
        Attempt<String> id = Attempt.of(() -> withId ? cluster.id() : "");
        return new ClusterFacts(
                id.value().orElse(""),
                metadata.value().orElse(Map.of()),
                reporter.attempt("the cluster's Nodes", cluster::nodes).orElse(List.of()),
                metadata.failure().or(id::failure));
    }

    /** The retention count among the arguments that a node's server was started with. */
    public Optional<Integer> retentionOn(String node) {
        return nodes.stream()
                .filter(found -> found.name().equals(node))
                .findFirst()
                .flatMap(ClusterNode::retention);
    }
}
