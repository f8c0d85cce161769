package io.etcdsnapshot.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.kube.ClusterNode;
import io.etcdsnapshot.kube.KubeApi;
import io.etcdsnapshot.kube.ServerNames;
import io.etcdsnapshot.text.Json;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The cluster's objects that concern snapshots. This class only reads; {@link Reconciler} does the writing. */
public final class Cluster implements AutoCloseable {
    static final String RECORDS = "/apis/k3s.cattle.io/v1/etcdsnapshotfiles";
    static final String CONFIG_MAPS = "/api/v1/namespaces/kube-system/configmaps";
    static final String NODES = "/api/v1/nodes";

    private final KubeApi api;
    private final ServerNames names;

    public Cluster(Path kubeconfig, Distro distro) {
        this.api = new KubeApi(kubeconfig);
        this.names = new ServerNames(distro.program());
    }

    KubeApi api() {
        return api;
    }

    public ServerNames names() {
        return names;
    }

    public String server() {
        return api.server();
    }

    /** The UID of the {@code kube-system} Namespace. */
    public String id() {
        return api.get("/api/v1/namespaces/kube-system")
                .map(namespace -> namespace.path("metadata").path("uid").asText())
                .orElse("");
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

    public List<StoredRecord> records() {
        return api.list(RECORDS, KubeApi.JSON, new RecordJson(names)::read)
                .orElseThrow(() -> Failure.of(
                        "the API server at " + server() + " has no ETCDSnapshotFile CRD, which k3s and RKE2 install",
                        "pass --no-records if this cluster has none"));
    }

    public ConfigMapEntries entries() {
        return entriesOf(configMap(names.snapshotsConfigMap()));
    }

    static ConfigMapEntries entriesOf(Optional<JsonNode> configMap) {
        return new ConfigMapEntries(
                configMap.map(map -> Json.strings(map.path("data"))).orElse(Map.of()));
    }

    /** Leases are only ever read: a server that loses one exits. */
    public Optional<String> holderOf(String lease) {
        return api.get("/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/" + lease)
                .map(found -> found.path("spec").path("holderIdentity").asText(""))
                .filter(holder -> !holder.isEmpty());
    }

    Optional<JsonNode> configMap(String name) {
        return api.get(CONFIG_MAPS + "/" + URLEncoder.encode(name, UTF_8));
    }

    Optional<JsonNode> secret(String name) {
        return api.get("/api/v1/namespaces/kube-system/secrets/" + URLEncoder.encode(name, UTF_8));
    }

    @Override
    public void close() {
        api.close();
    }
}
