package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.etcd.EtcdAccess;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A control-plane node whose etcd is a static pod. */
public record Kubeadm(Optional<Path> dataDir, Path manifestFile) implements Distribution {
    static Kubeadm of(GivenPaths given) {
        Path manifest = given.kubeadmManifest();
        return new Kubeadm(
                given.dataDir().or(() -> KubeadmManifest.read(manifest).map(KubeadmManifest::dataDir)), manifest);
    }

    @Override
    public Distro distro() {
        return Distro.KUBEADM;
    }

    @Override
    public Optional<LocalEtcd> discoverEtcd(boolean required, Reporter reporter) {
        Optional<KubeadmManifest> manifest = KubeadmManifest.read(manifestFile);
        if (manifest.isEmpty() && required) {
            throw Failure.of(
                    "there is no " + manifestFile + ", so kubeadm runs no etcd on this node",
                    "use a control-plane node, or give --endpoints");
        }
        return manifest.map(this::etcdIn);
    }

    private LocalEtcd etcdIn(KubeadmManifest manifest) {
        Path ca = manifest.path("trusted-ca-file", "/etc/kubernetes/pki/etcd/ca.crt");
        return LocalEtcd.of(
                new Setting(manifest.flags().getOrDefault("listen-client-urls", ""), manifestFile.toString()),
                ca,
                LocalEtcd.identityAt(ca.resolveSibling("healthcheck-client")),
                LocalEtcd.identityAt(
                        ca.resolveSibling("../apiserver-etcd-client").normalize()),
                new EtcdAccess.Identity(
                        manifest.path("cert-file", "/etc/kubernetes/pki/etcd/server.crt"),
                        manifest.path("key-file", "/etc/kubernetes/pki/etcd/server.key")));
    }

    @Override
    public RestoreRecipe restoreRecipe(Path snapshot, Reporter reporter) {
        Map<String, String> flags = reporter.attempt("etcd's manifest", () -> KubeadmManifest.read(manifestFile))
                .flatMap(found -> found)
                .map(KubeadmManifest::flags)
                .orElse(Map.of());
        String name = flags.get("name");
        String peer = flags.get("initial-advertise-peer-urls");
        List<String> membership = name == null || peer == null
                ? List.of()
                : List.of(
                        "--name=" + name,
                        "--initial-advertise-peer-urls=" + peer,
                        "--initial-cluster=" + name + "=" + peer);
        return RestoreRecipe.NewDataDir.of(snapshot, dataDir, membership);
    }
}
