package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.PodVariables.Value;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.EtcdAccess;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** An etcd that kubeadm does not run itself. We reach it as this node's API server does. */
public record ExternalEtcd(Path apiServerManifest, Host host) {
    private static final String ADVICE = "give etcd's --endpoints";

    public record Way(List<Endpoint> endpoints, EtcdAccess.Tls tls) {}

    /** Present on a node that has a manifest for the API server, and none for etcd. */
    static Optional<ExternalEtcd> find(GivenPaths given, Host host) {
        Path manifest = given.kubeadmManifest().resolveSibling("kube-apiserver.yaml");
        return Files.notExists(given.kubeadmManifest()) && Files.exists(manifest)
                ? Optional.of(new ExternalEtcd(manifest, host))
                : Optional.empty();
    }

    public Way read() {
        StaticPod pod = StaticPod.read(apiServerManifest, "kube-apiserver", ADVICE, host)
                .orElseThrow(() -> Failure.of(apiServerManifest + " is gone", ADVICE));
        var tls = new EtcdAccess.Tls(
                pod.path("etcd-cafile"),
                pod.path("etcd-certfile")
                        .flatMap(certificate ->
                                pod.path("etcd-keyfile").map(key -> new EtcdAccess.Identity(certificate, key))),
                false);
        List<Endpoint> endpoints = Text.commaSeparated(
                        pod.flag("etcd-servers").map(Value::text).orElse(""))
                .stream()
                .flatMap(url -> Endpoint.ofClientUrl(url, tls.isAskedFor()).stream())
                .map(endpoint -> endpoint.withSocketAt(pod::onNode))
                .toList();
        if (endpoints.isEmpty()) {
            pod.requireKnown("etcd-servers");
            throw Failure.of(apiServerManifest + " has no address of etcd in --etcd-servers", ADVICE);
        }
        return new Way(endpoints, tls);
    }
}
