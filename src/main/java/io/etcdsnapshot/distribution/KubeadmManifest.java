package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.text.Yaml;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The static pod by which kubeadm runs etcd.
 *
 * @param flags etcd's flags, without their dashes
 * @param mounts the node's directory for each directory in the container
 */
public record KubeadmManifest(Path file, Map<String, String> flags, Map<Path, Path> mounts) {
    public static final String DEFAULT_PATH = "/etc/kubernetes/manifests/etcd.yaml";

    public static Optional<KubeadmManifest> read(Path file) {
        return Yaml.read(file).map(pod -> {
            Yaml spec = pod.get("spec");
            Yaml container = spec.get("containers").items().stream()
                    .filter(candidate -> candidate.get("name").text().equals("etcd"))
                    .findFirst()
                    .orElseThrow(() -> Failure.usage(
                            file + " has no container named etcd", "name the right file with --etcd-manifest"));
            return new KubeadmManifest(file, flags(container), mounts(container, spec.get("volumes")));
        });
    }

    private static Map<String, String> flags(Yaml container) {
        List<String> words = Stream.of("command", "args")
                .flatMap(key -> container.get(key).items().stream())
                .map(Yaml::text)
                .toList();
        var flags = new HashMap<String, String>();
        for (int i = 0; i < words.size(); i++) {
            if (words.get(i).startsWith("--")) {
                String[] parts = words.get(i).substring(2).split("=", 2);
                flags.put(parts[0], parts.length == 2 ? parts[1] : i + 1 < words.size() ? words.get(i + 1) : "");
            }
        }
        return flags;
    }

    private static Map<Path, Path> mounts(Yaml container, Yaml volumes) {
        var mounts = new HashMap<Path, Path>();
        for (Yaml mount : container.get("volumeMounts").items()) {
            for (Yaml volume : volumes.items()) {
                String onNode = volume.get("hostPath").get("path").text();
                if (!onNode.isEmpty()
                        && volume.get("name").text().equals(mount.get("name").text())) {
                    mounts.put(Path.of(mount.get("mountPath").text()), Path.of(onNode));
                }
            }
        }
        return mounts;
    }

    public Path dataDir() {
        return path("data-dir", "/var/lib/etcd");
    }

    /** Where the file that a flag names lies on the node. */
    Path path(String flag, String byDefault) {
        Path inContainer = Path.of(flags.getOrDefault(flag, byDefault));
        return mounts.entrySet().stream()
                .filter(mount -> inContainer.startsWith(mount.getKey()))
                .max(Comparator.comparingInt(mount -> mount.getKey().getNameCount()))
                .map(mount -> mount.getValue().resolve(mount.getKey().relativize(inContainer)))
                .orElse(inContainer);
    }
}
