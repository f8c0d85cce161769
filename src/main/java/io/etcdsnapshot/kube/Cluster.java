package io.etcdsnapshot.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.text.Json;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the API server tells of the cluster. This class only reads. */
public record Cluster(KubeApi api, ServerNames names) {
    public static final String CONFIG_MAPS = "/api/v1/namespaces/kube-system/configmaps";
    public static final String NODES = "/api/v1/nodes";

    /** The UID of the {@code kube-system} Namespace. */
    public String id() {
        return api.get("/api/v1/namespaces/kube-system")
                .map(namespace -> namespace.path("metadata").path("uid").asText())
                .orElse("");
    }

    /** That of its datastore just now. */
    public long revision() {
        return api.get("/api/v1/namespaces?limit=1")
                .map(list -> list.at("/metadata/resourceVersion").asLong())
                .filter(revision -> revision > 0)
                .orElseThrow(() -> Failure.of("the API server at " + api.server() + " does not tell its revision"));
    }

    /** What Rancher wants stored with each snapshot. */
    public Map<String, String> extraMetadata() {
        return configMap(names.extraMetadataConfigMap())
                .map(map -> Json.strings(map.path("data")))
                .orElse(Map.of());
    }

    public List<ClusterNode> nodes() {
        return api.list(NODES, KubeApi.METADATA_ONLY, node -> ClusterNode.read(node, names))
                .orElse(List.of());
    }

    /** The IP addresses that a node's kubelet reports now. */
    public List<String> addressesOf(ClusterNode node) {
        return api.get(NODES + "/" + node.name()).stream()
                .flatMap(found -> found.path("status").path("addresses").valueStream())
                .filter(address -> address.path("type").asText().endsWith("IP"))
                .map(address -> address.path("address").asText())
                .toList();
    }

    /** Leases are only ever read: a server that loses one exits. */
    public Optional<String> holderOf(String lease) {
        return api.get("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/" + lease)
                .map(found -> found.path("spec").path("holderIdentity").asText(""))
                .filter(holder -> !holder.isEmpty());
    }

    public Optional<JsonNode> configMap(String name) {
        return api.get(CONFIG_MAPS + "/" + URLEncoder.encode(name, UTF_8));
    }

    public Optional<JsonNode> secret(String name) {
        return api.get("/api/v1/namespaces/kube-system/secrets/" + URLEncoder.encode(name, UTF_8));
    }
}
