package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.distribution.PodVariables.Value;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.EtcdAccess;
import io.etcdsnapshot.os.Host;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The static pod by which kubeadm runs etcd. */
public final class KubeadmManifest {
    public static final String DEFAULT_PATH = "/etc/kubernetes/manifests/etcd.yaml";

    private final StaticPod pod;

    private KubeadmManifest(StaticPod pod) {
        this.pod = pod;
    }

    static Optional<KubeadmManifest> read(Path file, Host host) {
        return StaticPod.read(file, "etcd", "name the right file with --etcd-manifest", host)
                .map(KubeadmManifest::new);
    }

    /** Empty if it depends on a variable whose value we cannot tell. */
    Optional<Path> dataDir() {
        return Attempt.of(() -> path("data-dir", "/var/lib/etcd")).value();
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

    /** etcdutl's flags that make a restored member this one. What we cannot tell has a placeholder. */
    List<String> membership() {
        return pod.flag("name")
                .flatMap(name -> pod.flag("initial-advertise-peer-urls")
                        .map(peer -> List.of(
                                "--name=" + name.text(),
                                "--initial-advertise-peer-urls=" + peer.text(),
                                "--initial-cluster=" + name.text() + "=" + peer.text())))
                .orElse(List.of());
    }

    private Path path(String flag, String byDefault) {
        return pod.path(flag).orElseGet(() -> pod.onNode(Path.of(byDefault)));
    }
}
