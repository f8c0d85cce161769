package io.etcdsnapshot.distribution;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.database.Key;
import io.etcdsnapshot.database.KeyPrefix;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.EtcdAccess;
import io.etcdsnapshot.http.HttpProbe;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.GoValues;
import io.etcdsnapshot.tls.ClientIdentity;
import io.etcdsnapshot.tls.Pem;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The ways to tell whether a kubeadm node's static pods and kubelet work. */
public record ControlPlane(Manifests manifests, Host host) {
    /** What a member shows the others. */
    public EtcdAccess.Tls peerTls() {
        Optional<StaticPod> pod = StaticPod.read(manifests.findEtcd(), Manifests.ETCD, "mend the manifest", host);
        return new EtcdAccess.Tls(
                pod.flatMap(etcd -> etcd.path("peer-trusted-ca-file")),
                pod.flatMap(etcd -> etcd.path("peer-cert-file")
                        .flatMap(certificate ->
                                etcd.path("peer-key-file").map(key -> new EtcdAccess.Identity(certificate, key)))),
                false);
    }

    private Optional<StaticPod> apiServer() {
        return StaticPod.read(
                manifests.find(Manifests.API_SERVER, host), Manifests.API_SERVER, "mend the manifest", host);
    }

    /** A node that is only etcd's has none. */
    public boolean hasApiServer() {
        return apiServer().isPresent();
    }

    /** This node's own, whichever the cluster's address leads to. It may not tell a stranger, so it is shown a certificate of its own. */
    public boolean isApiServerReady() {
        StaticPod pod = apiServer().orElseThrow();
        String address = known(pod, "bind-address")
                .filter(not(Set.of("0.0.0.0", "::")::contains))
                .orElse(Endpoint.LOOPBACK);
        int port = known(pod, "secure-port")
                .flatMap(GoValues::integer)
                .orElse(6443L)
                .intValue();
        List<X509Certificate> own =
                pod.path("tls-cert-file").map(Pem::certificates).orElse(List.of());
        Optional<ClientIdentity> client = pod.path("kubelet-client-certificate")
                .flatMap(
                        certificate -> pod.path("kubelet-client-key").map(key -> new ClientIdentity(certificate, key)));
        return HttpProbe.get(new Endpoint(true, address, port) + "/readyz", own, client)
                .filter(answer -> answer.status() == 200)
                .isPresent();
    }

    /** The key that this node's kubelet writes every ten seconds. */
    public Key heartbeat() {
        String prefix = apiServer().flatMap(pod -> known(pod, "etcd-prefix")).orElse(KeyPrefix.USUAL.text());
        return Key.of(Path.of(
                        "/",
                        prefix,
                        "leases/kube-node-lease",
                        NodeName.ofKubelet(host).orElse(""))
                .toString());
    }

    private static Optional<String> known(StaticPod pod, String flag) {
        return pod.flag(flag).filter(value -> value.unknown().isEmpty()).map(PodVariables.Value::text);
    }
}
