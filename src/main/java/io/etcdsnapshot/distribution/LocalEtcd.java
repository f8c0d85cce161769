package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.EtcdAccess;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The address and certificates of this node's etcd, as its distribution set them up.
 *
 * @param origin where the address was found
 */
public record LocalEtcd(List<Endpoint> endpoints, String origin, Path ca, EtcdAccess.Identity identity) {
    public static LocalEtcd of(DataDir data) {
        // The server rewrites this file at each start. A torn one must not cost a snapshot.
        Setting urls = Attempt.of(() -> data.etcdSetting("listen-client-urls"))
                .value()
                .flatMap(found -> found)
                .orElse(new Setting("", Setting.DEFAULT));
        return new LocalEtcd(
                Endpoint.ofListener(urls.value()),
                urls.origin(),
                data.etcdTls("server-ca.crt"),
                firstPresent(List.of(pair(data.etcdTls("client")), pair(data.etcdTls("server-client")))));
    }

    public static LocalEtcd of(KubeadmManifest manifest) {
        Path ca = manifest.path("trusted-ca-file", "/etc/kubernetes/pki/etcd/ca.crt");
        return new LocalEtcd(
                Endpoint.ofListener(manifest.flags().getOrDefault("listen-client-urls", "")),
                manifest.file().toString(),
                ca,
                firstPresent(List.of(
                        pair(ca.resolveSibling("healthcheck-client")),
                        pair(ca.resolveSibling("../apiserver-etcd-client").normalize()),
                        new EtcdAccess.Identity(
                                manifest.path("cert-file", "/etc/kubernetes/pki/etcd/server.crt"),
                                manifest.path("key-file", "/etc/kubernetes/pki/etcd/server.key")))));
    }

    private static EtcdAccess.Identity pair(Path stem) {
        return new EtcdAccess.Identity(Path.of(stem + ".crt"), Path.of(stem + ".key"));
    }

    private static EtcdAccess.Identity firstPresent(List<EtcdAccess.Identity> identities) {
        return identities.stream()
                .filter(identity -> Files.exists(identity.certificate()))
                .findFirst()
                .orElse(identities.getFirst());
    }
}
