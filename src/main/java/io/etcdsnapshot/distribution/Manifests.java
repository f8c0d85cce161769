package io.etcdsnapshot.distribution;

import io.etcdsnapshot.os.Trees;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The manifests of a kubeadm node's control plane. A restore stops those pods by moving them to a directory next door. */
public record Manifests(Path etcd) {
    private static final String ASIDE = "-restoring";
    private static final String API_SERVER = "kube-apiserver.yaml";

    /** Those that belong with etcd's, which may be at home or aside. */
    public static Manifests of(Path file) {
        String directory = Trees.parent(file).toString();
        return new Manifests(
                directory.endsWith(ASIDE)
                        ? Path.of(directory.substring(0, directory.length() - ASIDE.length()))
                                .resolve(file.getFileName())
                        : file);
    }

    /** Their places at home, with etcd's clients first. */
    public List<Path> all() {
        return List.of(
                etcd.resolveSibling("kube-scheduler.yaml"),
                etcd.resolveSibling("kube-controller-manager.yaml"),
                etcd.resolveSibling(API_SERVER),
                etcd);
    }

    public Path aside() {
        return Path.of(Trees.parent(etcd) + ASIDE);
    }

    public Path aside(Path manifest) {
        return aside().resolve(manifest.getFileName());
    }

    /** Where etcd's is now. */
    public Path findEtcd() {
        return find(etcd);
    }

    Path findApiServer() {
        return find(etcd.resolveSibling(API_SERVER));
    }

    private Path find(Path manifest) {
        return Files.notExists(manifest) && Files.exists(aside(manifest)) ? aside(manifest) : manifest;
    }
}
