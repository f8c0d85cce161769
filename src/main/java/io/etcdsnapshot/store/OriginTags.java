package io.etcdsnapshot.store;

import io.etcdsnapshot.snapshot.ClusterId;
import io.etcdsnapshot.snapshot.EtcdIdentity;
import io.etcdsnapshot.snapshot.Origin;
import io.etcdsnapshot.store.directory.DirectoryBlobs;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The user metadata by which a server marks its objects, such as {@code x-amz-meta-k3s-node-name}. */
final class OriginTags {
    private static final List<String> PROGRAMS = List.of("k3s", "rke2", "kubeadm", "etcd");

    static Map<String, String> of(Origin origin) {
        var headers = new TreeMap<>(Map.of(
                origin.distro() + "-node-name", origin.node(),
                origin.distro() + "-cluster-id", origin.cluster().uid().orElse(""),
                origin.distro() + "-token-hash", origin.tokenHash()));
        headers.values().removeIf(String::isEmpty);
        return headers;
    }

    static Origin read(Map<String, String> userMetadata) {
        var headers = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
        headers.putAll(userMetadata);
        return PROGRAMS.stream()
                .map(distro -> new Origin(
                        distro,
                        headers.getOrDefault(distro + "-node-name", ""),
                        ClusterId.of(headers.getOrDefault(distro + "-cluster-id", ""), EtcdIdentity.UNKNOWN),
                        headers.getOrDefault(distro + "-token-hash", "")))
                .filter(origin -> !of(origin).isEmpty())
                .findFirst()
                .orElse(new Origin(
                        "", "", Origin.UNKNOWN.cluster(), headers.getOrDefault(DirectoryBlobs.TOKEN_HASH, "")));
    }

    private OriginTags() {}
}
