package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The manifests of a kubeadm node's control plane. A restore moves them to a directory next door. As for the kubelet, any file
 * whose name does not start with a dot is a manifest.
 *
 * @param etcd its place at home, whether it is there just now or not
 */
public record Manifests(Path etcd) {
    static final String ETCD = "etcd";
    static final String API_SERVER = "kube-apiserver";
    /** By the names of their containers, with etcd's clients first. */
    static final List<String> CONTROL_PLANE = List.of("kube-scheduler", "kube-controller-manager", API_SERVER, ETCD);

    private static final String ASIDE = "-restoring";

    /** Those that belong with etcd's, which may be at home or aside. */
    public static Manifests of(Path file) {
        String directory = Trees.parent(file).toString();
        return new Manifests(
                directory.endsWith(ASIDE)
                        ? Path.of(directory.substring(0, directory.length() - ASIDE.length()))
                                .resolve(file.getFileName())
                        : file);
    }

    /** Where etcd's is now, if the operator has not named it. */
    public static Path findUsual(Host host) {
        return new Manifests(host.system(KubeadmManifest.DEFAULT_PATH)).find(ETCD, host);
    }

    Path home() {
        return Trees.parent(etcd);
    }

    public Path aside() {
        return Path.of(home() + ASIDE);
    }

    /** Where etcd's is now. */
    public Path findEtcd() {
        return homeOrAside(etcd);
    }

    /** Where that of one of the pods is now, or else the place that kubeadm would give it. */
    Path find(String container, Host host) {
        Path usual = homeOrAside(etcd.resolveSibling(container + ".yaml"));
        return Files.notExists(usual)
                ? Stream.of(home(), aside())
                        .flatMap(directory -> in(directory, container, host).stream())
                        .map(StaticPod::file)
                        .findFirst()
                        .orElse(usual)
                : usual;
    }

    private Path homeOrAside(Path manifest) {
        Path moved = aside().resolve(manifest.getFileName());
        return Files.notExists(manifest) && Files.exists(moved) ? moved : manifest;
    }

    /** The kubelet passes over a file that it cannot make a pod of, and so does this. */
    static List<StaticPod> in(Path directory, String container, Host host) {
        try {
            return Trees.entries(directory).stream()
                    .filter(file -> !String.valueOf(file.getFileName()).startsWith(".") && Files.isRegularFile(file))
                    .flatMap(file ->
                            Attempt.of(() -> StaticPod.read(file, container, "", host))
                                    .value()
                                    .flatMap(pod -> pod)
                                    .stream())
                    .toList();
        } catch (IOException e) {
            throw Failure.cannot("read", directory, e);
        }
    }
}
