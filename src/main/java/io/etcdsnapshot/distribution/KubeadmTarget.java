package io.etcdsnapshot.distribution;

import static java.util.function.Predicate.not;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.database.EtcdVersion;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.etcd.Peers;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A control-plane node of kubeadm's.
 *
 * @param storedEncryption where the stored encryption config will lie, on a node that has no API server yet
 */
record KubeadmTarget(Kubeadm kubeadm, Options options, KeyPlacement keys, Optional<Path> storedEncryption)
        implements MemberTarget {
    @Override
    public Optional<EtcdDataDir> site() {
        return kubeadm.dataDir()
                .or(() -> Optional.of(kubeadm.host().system(KubeadmManifest.DEFAULT_DATA_DIR))
                        .filter(_ -> isBare()))
                .map(data -> EtcdDataDir.of(data, options.walDir().or(() -> pod().flatMap(_ -> kubeadm.walDir()))));
    }

    /** Whether kubeadm has yet to run here, and is to. */
    private boolean isBare() {
        return !options.noService()
                && kubeadm.manifest().isEmpty()
                && !kubeadm.hasApiServer()
                && Files.notExists(kubeadm.host().system("/etc/kubernetes/kubelet.conf"));
    }

    @Override
    public Optional<Founding> founding(Supplier<LostCluster> lost) {
        if (!isBare()) {
            return Optional.empty();
        }
        Optional<Founding> founding =
                KubeadmInit.of(kubeadm, site().orElseThrow().dataDir(), keys, storedEncryption, lost.get());
        if (founding.isEmpty() && kubeadm.dataDir().isEmpty()) {
            throw Failure.usage(
                    "this machine has no control plane, and the snapshot has no kubeadm-config that can be read to make one",
                    "give the store's --identity, or etcd's --data-dir to restore only the data");
        }
        return founding;
    }

    @Override
    public List<String> onAddressesThatAreGone(
            List<Member> stored,
            Collection<List<String>> peerUrls,
            Supplier<Function<String, Optional<JsonNode>>> objects) {
        List<String> kept = hostsOf(peerUrls.stream()).toList();
        List<String> gone = hostsOf(stored.stream().map(Member::peerUrls))
                .filter(not(kept::contains))
                .toList();
        Optional<String> own = hostsOf(
                        pod().flatMap(KubeadmManifest::identity).map(KubeadmManifest.Identity::peerUrls).stream())
                .findFirst();
        return own.filter(_ -> !gone.isEmpty())
                .flatMap(address -> AddressChange.from(gone.stream(), address, objects.get()))
                .filter(AddressChange::movesTheCluster)
                .map(change -> Stream.of(
                                Stream.of(
                                        "The cluster still goes by the address of a member that it no longer has. To change that, run:"),
                                Stream.concat(Stream.of(change.onThisNode()), change.insideTheCluster().stream())
                                        .map(command -> "  " + command),
                                change.adviceForOtherNodes().stream())
                        .flatMap(lines -> lines)
                        .toList())
                .orElse(List.of());
    }

    private static Stream<String> hostsOf(Stream<List<String>> peerUrls) {
        return peerUrls.flatMap(Peers::endpointsOf).map(Endpoint::host);
    }

    /** The manifest, unless {@code --data-dir} names some other directory than its own. */
    private Optional<KubeadmManifest> pod() {
        return kubeadm.manifest()
                .filter(pod -> pod.dataDir().isEmpty()
                        || pod.dataDir()
                                .map(Trees::real)
                                .equals(kubeadm.dataDir().map(Trees::real)));
    }

    @Override
    public Supervisor supervisor() {
        return options.noService() || pod().isEmpty()
                ? new Supervisor.Operator()
                : StaticPods.of(kubeadm.manifests(), kubeadm.host());
    }

    @Override
    public Optional<Setting> etcdVersion(Optional<Setting> running, Optional<Path> program) {
        return kubeadm.manifest()
                .flatMap(pod -> EtcdVersion.parse(pod.imageTag()))
                .map(version -> new Setting(version.toString(), "by its manifest"))
                .or(() -> running);
    }

    @Override
    public Optional<KubeadmManifest.Identity> identity() {
        return kubeadm.identity();
    }

    @Override
    public boolean runsAsRoot() {
        return pod().isPresent() || isBare();
    }

    @Override
    public List<String> remarks() {
        if (pod().isEmpty()) {
            return kubeadm
                    .manifest()
                    .flatMap(KubeadmManifest::dataDir)
                    .map(directory -> "This node's etcd pod uses " + directory + ", so it is left as it is.")
                    .stream()
                    .toList();
        }
        return Manifests.CONTROL_PLANE.stream()
                .map(container -> filesOf(container).stream()
                        .map(file -> String.valueOf(file.getFileName()))
                        .toList())
                .filter(files -> files.size() > 1)
                .map(files -> "The kubelet takes each of " + String.join(" and ", files)
                        + " for a manifest, whatever its name, and may run the wrong one. Move the spare out of "
                        + kubeadm.manifests().home() + ".")
                .toList();
    }

    private List<Path> filesOf(String container) {
        return Manifests.in(kubeadm.manifests().home(), container, kubeadm.host()).stream()
                .map(StaticPod::file)
                .toList();
    }

    @Override
    public void requireReplaceable() {
        MemberTarget.super.requireReplaceable();
        for (Path file : pod().isPresent() ? filesOf(Manifests.ETCD) : List.<Path>of()) {
            Optional<Path> data = KubeadmManifest.read(file, kubeadm.host()).flatMap(KubeadmManifest::dataDir);
            if (!data.equals(pod().flatMap(KubeadmManifest::dataDir))) {
                throw Failure.of(
                        "the kubelet takes " + file + " for a manifest too, and that one runs etcd on other data",
                        "move the one that is not meant out of "
                                + kubeadm.manifests().home());
            }
        }
    }

    @Override
    public KubeadmTarget with(KeyBundle stored) {
        if (!stored.distro().equals(Distro.KUBEADM.id())) {
            return new KubeadmTarget(kubeadm, options, KeyPlacement.ofAnother(stored), storedEncryption);
        }
        var files = new TreeMap<Path, byte[]>();
        Path pki = kubeadm.pki();
        Optional<byte[]> authority = SmallFiles.readIfPresent(pki.resolve("ca.crt"));
        List<String> remarks = List.of();
        if (authority.isEmpty()) {
            stored.below(KeyBundle.PKI)
                    .forEach((name, content) ->
                            KeyPlacement.fill(files, Optional.of(pki.resolve(name)), Optional.of(content)));
            remarks = isBare()
                    ? List.of()
                    : List.of(
                            "The certificates in " + pki
                                    + " will be those of the node which took the snapshot. If this machine has another name or address, have kubeadm make the API server's and etcd's anew.");
        } else if (stored.file(KeyBundle.PKI + "ca.crt")
                .filter(theirs -> !Arrays.equals(theirs, authority.get()))
                .isPresent()) {
            remarks = List.of(
                    "The CA in " + pki
                            + " is not the snapshot's, so the cluster's other nodes and its service accounts will not work with it. `download --keys` unpacks the snapshot's.");
        }
        Optional<byte[]> encryption = stored.file(KeyBundle.ENCRYPTION_CONFIG);
        Optional<Path> place = kubeadm.hasApiServer()
                ? kubeadm.encryptionConfig()
                : encryption.map(_ -> encryptionConfigPlace(stored));
        KeyPlacement.fill(files, place, encryption);
        return new KubeadmTarget(
                kubeadm,
                options,
                new KeyPlacement(files, Optional.empty(), remarks),
                place.filter(_ -> !kubeadm.hasApiServer()));
    }

    /** Its old place, unless that would let a stored file say where on this machine to write. */
    private Path encryptionConfigPlace(KeyBundle stored) {
        Path home = kubeadm.host().system("/etc/kubernetes");
        Path old = Path.of(stored.encryptionConfigAt()).normalize();
        return old.startsWith(home) && !old.equals(home) && !old.startsWith(home.resolve("manifests"))
                ? old
                : home.resolve(KeyBundle.ENCRYPTION_CONFIG);
    }

    @Override
    public SecretKeys secretKeys() {
        return storedEncryption
                .or(kubeadm::encryptionConfig)
                .<SecretKeys>map(SecretKeys.InFile::new)
                .orElseGet(() -> kubeadm.hasApiServer()
                        ? new SecretKeys.None("the API server's manifest, which lacks --encryption-provider-config")
                        : new SecretKeys.Unknown());
    }
}
