package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Trees;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A control-plane node whose etcd is a static pod, or else is {@link ExternalEtcd external}. */
public record Kubeadm(
        Optional<Path> dataDir, Optional<Path> walDir, Path manifestFile, Optional<ExternalEtcd> external, Host host)
        implements Distribution {
    static Kubeadm of(GivenPaths given, Host host) {
        Path file = given.kubeadmManifest();
        // With a data directory given, the commands that need no etcd can do without a readable manifest.
        Attempt<Optional<KubeadmManifest>> read = Attempt.of(() -> KubeadmManifest.read(file, host));
        Optional<KubeadmManifest> manifest =
                given.dataDir().isPresent() ? read.value().flatMap(found -> found) : read.orThrow();
        return new Kubeadm(
                given.dataDir().or(() -> manifest.flatMap(KubeadmManifest::dataDir)),
                manifest.flatMap(KubeadmManifest::walDir),
                file,
                ExternalEtcd.find(given, host),
                host);
    }

    @Override
    public Distro distro() {
        return Distro.KUBEADM;
    }

    @Override
    public List<Path> etcdDirs() {
        return Stream.concat(Distribution.super.etcdDirs().stream(), walDir.stream())
                .toList();
    }

    @Override
    public Optional<LocalEtcd> discoverEtcd(boolean required) {
        Optional<KubeadmManifest> manifest = manifest();
        if (manifest.isEmpty() && required) {
            throw Failure.of(
                    "there is no " + manifestFile + ", so kubeadm runs no etcd on this node",
                    "use a control-plane node, or give --endpoints");
        }
        return manifest.map(found -> found.etcd(required));
    }

    @Override
    public RestoreTarget restoreTarget(RestoreTarget.Options options, Host host, Reporter reporter) {
        return new KubeadmTarget(this, options, KeyPlacement.NONE, Optional.empty());
    }

    @Override
    public Optional<KubeadmManifest.Identity> identity() {
        return manifest().flatMap(KubeadmManifest::identity);
    }

    @Override
    public Optional<String> etcdQuota() {
        return manifest().map(KubeadmManifest::quota);
    }

    public Optional<KubeadmManifest> manifest() {
        return KubeadmManifest.read(manifests().findEtcd(), host);
    }

    public Manifests manifests() {
        return Manifests.of(manifestFile);
    }

    /** Whether this node has an API server, whose flags would tell how Secrets are encrypted. */
    public boolean hasApiServer() {
        return Files.exists(manifests().find(Manifests.API_SERVER, host));
    }

    @Override
    public Optional<Path> encryptionConfig() {
        return apiServersFile("encryption-provider-config");
    }

    @Override
    public Optional<Path> administratorsKubeconfig() {
        return Optional.of(host.system("/etc/kubernetes/admin.conf"));
    }

    /** The directory of the cluster's certificates and keys. */
    public Path pki() {
        return apiServersFile("client-ca-file").map(Trees::parent).orElse(host.system("/etc/kubernetes/pki"));
    }

    @Override
    public Optional<String> etcdOverrides() {
        return apiServer().flatMap(pod -> pod.flag("etcd-servers-overrides")).map(PodVariables.Value::text);
    }

    private Optional<Path> apiServersFile(String flag) {
        return apiServer().flatMap(pod -> pod.path(flag));
    }

    private Optional<StaticPod> apiServer() {
        return StaticPod.read(
                manifests().find(Manifests.API_SERVER, host), "kube-apiserver", "mend the manifest", host);
    }
}
