package io.etcdsnapshot.distribution;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.PodVariables.Value;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Yaml;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One container of a static pod, as the kubelet would start it. */
final class StaticPod {
    private final Path file;
    private final Yaml container;
    private final PodVariables variables;
    private final Map<String, Value> flags = new HashMap<>();

    /** The node's directory for each directory in the container. */
    private final Map<Path, Path> mounts = new HashMap<>();

    private StaticPod(Path file, Yaml pod, Yaml container, Host host) {
        this.file = file;
        this.container = container;
        this.variables = new PodVariables(pod, container, () -> NodeName.ofKubelet(host));
        readFlags();
        readMounts(pod.get("spec").get("volumes"));
    }

    /** Empty if there is no such file. */
    static Optional<StaticPod> read(Path file, String containerName, String adviceIfAbsent, Host host) {
        return Yaml.read(file)
                .map(pod -> pod.get("spec").get("containers").items().stream()
                        .filter(container -> container.get("name").text().equals(containerName))
                        .findFirst()
                        .map(container -> new StaticPod(file, pod, container, host))
                        .orElseThrow(() ->
                                Failure.usage(file + " has no container named " + containerName, adviceIfAbsent)));
    }

    private List<Value> words() {
        return Stream.of("command", "args")
                .map(container::get)
                .filter(Yaml::isCollection)
                .flatMap(list -> list.items().stream())
                .map(word -> variables.expand(word.text()))
                .toList();
    }

    /** Whether a process has the command line of this container. The image may put words in front of it. */
    boolean runs(List<String> commandLine) {
        List<Value> words = words();
        int skipped = commandLine.size() - words.size();
        return words.size() > 1
                && (skipped == 0 || (skipped > 0 && !container.get("command").isCollection()))
                && IntStream.range(0, words.size())
                        .allMatch(i -> !words.get(i).unknown().isEmpty()
                                || words.get(i).text().equals(commandLine.get(skipped + i)));
    }

    private void readFlags() {
        List<Value> words = words();
        for (int i = 0; i < words.size(); i++) {
            Value word = words.get(i);
            if (word.text().startsWith("-")) {
                String[] parts = word.text().replaceFirst("--?", "").split("=", 2);
                Value next = i + 1 < words.size() ? words.get(i + 1) : Value.of("");
                flags.put(parts[0], parts.length == 2 ? new Value(parts[1], word.unknown()) : next);
            }
        }
    }

    private void readMounts(Yaml volumes) {
        for (Yaml mount : container.get("volumeMounts").items()) {
            for (Yaml volume : volumes.items()) {
                String onNode = volume.get("hostPath").get("path").text();
                if (!onNode.isEmpty()
                        && volume.get("name").text().equals(mount.get("name").text())) {
                    mounts.put(
                            Path.of(mount.get("mountPath").text()),
                            Path.of(onNode, mount.get("subPath").text()));
                }
            }
        }
    }

    Path file() {
        return file;
    }

    String image() {
        return container.get("image").text();
    }

    /** A flag, or the variable that etcd takes in its place. */
    Optional<Value> flag(String name) {
        return Optional.ofNullable(flags.get(name))
                .or(() -> variables.get("ETCD_" + name.toUpperCase(Locale.ROOT).replace('-', '_')))
                .filter(value -> !value.text().isEmpty());
    }

    /** Refuses if the flag depends on a variable whose value we cannot tell. */
    void requireKnown(String flag) {
        List<String> unknown = flag(flag).map(Value::unknown).orElse(List.of());
        if (!unknown.isEmpty()) {
            throw Failure.of(
                    "--" + flag + " in " + file + " depends on "
                            + unknown.stream().map(name -> "$(" + name + ")").collect(joining(" and "))
                            + ", whose value the manifest does not give",
                    "give etcd's --endpoints, --cacert, --cert and --key yourself");
        }
    }

    /** Where the file that a flag names lies on the node. */
    Optional<Path> path(String flag) {
        requireKnown(flag);
        return flag(flag).map(value -> onNode(Path.of(value.text())));
    }

    Path onNode(Path named) {
        Path inContainer =
                Path.of("/").resolve(container.get("workingDir").text()).resolve(named);
        return mounts.entrySet().stream()
                .filter(mount -> inContainer.startsWith(mount.getKey()))
                .max(Comparator.comparingInt(mount -> mount.getKey().getNameCount()))
                .map(mount -> mount.getValue().resolve(mount.getKey().relativize(inContainer)))
                .orElse(inContainer);
    }
}
