package io.etcdsnapshot.distribution;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.Host;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Works out the distribution when {@code --distro} is absent. */
public final class DistroDetection {
    private static final List<Distro> RANCHER = List.of(Distro.K3S, Distro.RKE2);

    /** Goes by the strongest clue that there is. Empty if nothing on this machine runs an etcd that we know. */
    public static Optional<Distro> detect(Host host, GivenPaths given, boolean restoring) {
        Optional<Path> dataDir = given.dataDir();
        Path kubeadmManifest = given.kubeadmManifest();
        return dataDir.flatMap(directory -> ofDataDir(directory, kubeadmManifest))
                .or(() -> only(rancher(
                        distro -> host.variable(distro.name() + "_DATA_DIR").isPresent()
                                || host.variable(distro.name() + "_CONFIG_FILE").isPresent())))
                .or(() -> given.configFile()
                        .flatMap(file -> only(rancher(distro -> file.endsWith(distro.id() + "/config.yaml")))))
                .or(() -> only(installed(host, kubeadmManifest))
                        .filter(distro -> dataDir.isEmpty() || distro.isRancher()))
                // A directory that a restore is to fill may be empty, or not there at all.
                .or(() -> dataDir.filter(data -> restoring && Files.notExists(data.resolve("server")))
                        .map(_ -> etcdsOwn(kubeadmManifest)))
                // The layouts are the same, and a k3s server that is still starting has left no mark yet.
                .or(() -> dataDir.map(_ -> Distro.K3S))
                // Not kubeadm, where the config file and the ETCDCTL variables would have no say in etcd's address.
                .or(() -> ExternalEtcd.find(given, host).map(_ -> Distro.ETCD));
    }

    private static Optional<Distro> ofDataDir(Path data, Path kubeadmManifest) {
        if (Files.isDirectory(data.resolve("member"))) {
            return Optional.of(etcdsOwn(kubeadmManifest));
        }
        return only(rancher(distro -> marks(distro).anyMatch(mark -> Files.exists(data.resolve(mark), NOFOLLOW_LINKS))))
                .or(() -> only(rancher(distro -> data.endsWith(distro.id()))));
    }

    private static Distro etcdsOwn(Path kubeadmManifest) {
        return Files.exists(kubeadmManifest) ? Distro.KUBEADM : Distro.ETCD;
    }

    private static Stream<String> marks(Distro distro) {
        return Stream.concat(
                Stream.of(
                        "server/tls/client-" + distro.id() + "-controller.crt",
                        "agent/" + distro.id() + "controller.kubeconfig"),
                distro == Distro.K3S
                        ? Stream.of("data/current")
                        : Stream.of("agent/pod-manifests/etcd.yaml", "bin/containerd"));
    }

    /** A server's data counts for more than a bare directory or a program, which an uninstall may have left. */
    private static List<Distro> installed(Host host, Path kubeadmManifest) {
        var found = new ArrayList<>(rancher(distro ->
                Files.exists(RancherServer.defaultDataDir(distro, host).resolve("server"))));
        if (Files.exists(kubeadmManifest)) {
            found.add(Distro.KUBEADM);
        }
        return !found.isEmpty()
                ? found
                : rancher(distro -> Stream.of("/var/lib/rancher/", "/etc/rancher/", "/usr/local/bin/", "/usr/bin/")
                        .anyMatch(place -> Files.exists(host.system(place + distro.id()))));
    }

    private static List<Distro> rancher(Predicate<Distro> test) {
        return RANCHER.stream().filter(test).toList();
    }

    private static Optional<Distro> only(List<Distro> candidates) {
        if (candidates.size() > 1) {
            throw Failure.usage(
                    "this machine has traces of both "
                            + candidates.stream().map(Distro::id).collect(joining(" and ")),
                    "choose one with --distro");
        }
        return candidates.stream().findFirst();
    }

    private DistroDetection() {}
}
