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
        String id, Map<String, String> extraMetadata, Attempt<List<ClusterNode>> listed, Optional<Failure> trouble) {
    public static final ClusterFacts NONE =
            new ClusterFacts("", Map.of(), new Attempt.Succeeded<>(List.of()), Optional.empty());

    /**
     * Asks for each fact, whatever became of the others.
     *
     * @param needsId whether there are objects to mark, which is done before the snapshot can tell its own id
     */
    public static ClusterFacts ask(Cluster cluster, boolean needsId, Reporter reporter) {
        Attempt<Map<String, String>> metadata = Attempt.of(cluster::extraMetadata);
        Attempt<String> id = Attempt.of(cluster::id);
        Attempt<List<ClusterNode>> nodes = Attempt.of(cluster::nodes);
        nodes.failure()
                .ifPresent(failure -> reporter.debug("Going on without the cluster's Nodes: " + failure.sentence()));
        return new ClusterFacts(
                id.value().orElse(""),
                metadata.value().orElse(Map.of()),
                nodes,
                metadata.failure().or(() -> needsId ? id.failure() : Optional.empty()));
    }

    /** None if they could not be listed. */
    public List<ClusterNode> nodes() {
        return listed.value().orElse(List.of());
    }

    /**
     * The retention count among the arguments that a node's server was started with.
     *
     * @throws Failure if the Nodes could not be listed
     */
    public Optional<Integer> retentionOn(String node) {
        return listed.orThrow().stream()
                .filter(found -> found.name().equals(node))
                .findFirst()
                .flatMap(ClusterNode::retention);
    }
}
