package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.distribution.PodVariables.Value;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.EtcdAccess;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The static pod by which kubeadm runs etcd. */
public final class KubeadmManifest {
    public static final String DEFAULT_PATH = "/etc/kubernetes/manifests/etcd.yaml";

    public static final String DEFAULT_DATA_DIR = "/var/lib/etcd";

    /** It is not known if it holds a placeholder. */
    public record Identity(String name, List<String> peerUrls, boolean known) {}

    private final StaticPod pod;

    private KubeadmManifest(StaticPod pod) {
        this.pod = pod;
    }

    static Optional<KubeadmManifest> read(Path file, Host host) {
        return StaticPod.read(file, "etcd", "name the right file with --etcd-manifest", host)
                .map(KubeadmManifest::new);
    }

    /** Empty if it depends on a variable whose value we cannot tell. */
    public Optional<Path> dataDir() {
        return Attempt.of(() -> path("data-dir", DEFAULT_DATA_DIR)).value();
    }

    /** Empty unless the write-ahead log has a directory of its own, and we can tell which. */
    Optional<Path> walDir() {
        return Attempt.of(() -> pod.path("wal-dir")).value().flatMap(path -> path);
    }

    /** @param needsAddress whether there is no other way to etcd than the addresses in here */
    LocalEtcd etcd(boolean needsAddress) {
        String urls = pod.flag("listen-client-urls").map(Value::text).orElse("");
        List<Endpoint> ways = Endpoint.ofListener(urls, pod::onNode);
        if (ways.isEmpty() && needsAddress) {
            pod.requireKnown("listen-client-urls");
        }
        Path ca = path("trusted-ca-file", "/etc/kubernetes/pki/etcd/ca.crt");
        Optional<EtcdAccess.Identity> serving = Attempt.of(() -> new EtcdAccess.Identity(
                        path("cert-file", "/etc/kubernetes/pki/etcd/server.crt"),
                        path("key-file", "/etc/kubernetes/pki/etcd/server.key")))
                .value();
        Stream<EtcdAccess.Identity> clients = Stream.of("healthcheck-client", "../apiserver-etcd-client")
                .map(stem -> LocalEtcd.identityAt(ca.resolveSibling(stem).normalize()));
        return LocalEtcd.of(
                ways,
                pod.file().toString(),
                ca,
                Stream.concat(clients, serving.stream()).toList());
    }

    /** The member that this pod is. What we cannot tell has a placeholder. */
    public Optional<Identity> identity() {
        return pod.flag("name")
                .flatMap(name -> pod.flag("initial-advertise-peer-urls")
                        .map(urls -> new Identity(
                                name.text(),
                                Text.commaSeparated(urls.text()),
                                name.unknown().isEmpty() && urls.unknown().isEmpty())));
    }

    /** Empty if it sets none. */
    String quota() {
        return pod.flag("quota-backend-bytes").map(Value::text).orElse("");
    }

    /** The tag of its image, such as {@code 3.5.16-0}, or nothing. */
    public String imageTag() {
        String name = pod.image().replaceFirst("@.*", "").replaceFirst(".*/", "");
        return name.contains(":") ? name.substring(name.indexOf(':') + 1) : "";
    }

    private Path path(String flag, String byDefault) {
        return pod.path(flag).orElseGet(() -> pod.onNode(Path.of(byDefault)));
    }
}
