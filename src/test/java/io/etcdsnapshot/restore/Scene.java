package io.etcdsnapshot.restore;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.etcdsnapshot.database.Contents;
import io.etcdsnapshot.database.Database;
import io.etcdsnapshot.database.PageReport;
import io.etcdsnapshot.testbed.BoltFile;
import io.etcdsnapshot.testbed.Machine;
import io.etcdsnapshot.testbed.Programs;
import io.etcdsnapshot.testbed.Result;
import io.etcdsnapshot.testbed.TestNode;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A machine with a stopped etcd's data, a snapshot of an earlier time, and no server of any kind. */
final class Scene {
    static final String URL = "https://192.0.2.1:2380";

    final Machine machine = new Machine();
    final Path data = machine.root.resolve("var/lib/etcd");
    final Path manifests = machine.root.resolve("etc/kubernetes/manifests");
    final Path snapshot = machine.root.resolve("root/snapshot.db");

    Scene() {
        holding(alone().withKeys(40));
        snapshotOf(alone().withKeys(10));
    }

    static BoltFile alone() {
        return new BoltFile().ofVersion("3.5.0").withMember("cp1", URL);
    }

    static BoltFile three() {
        return alone().withMember("cp2", "https://192.0.2.2:2380")
                .withMember("cp3", "https://192.0.2.3:2380", "https://198.51.100.3:2380");
    }

    Scene holding(BoltFile database) {
        Programs.write(data.resolve("member/snap/db"), database.database());
        Programs.write(data.resolve("member/wal/7-7.wal"), "old log");
        return this;
    }

    Scene snapshotOf(BoltFile database) {
        Programs.write(snapshot, database.snapshot());
        return this;
    }

    /** Moves the old log to a directory of its own. */
    Path withWalDir() {
        Path wal = machine.root.resolve("disk/wal");
        Programs.unchecked(() -> Files.move(
                data.resolve("member/wal"),
                Files.createDirectories(wal.getParent()).resolve("wal")));
        return wal;
    }

    Scene underKubeadm(String name, String peerUrls, String... flags) {
        pod(
                "etcd",
                Programs.words(
                        "--name=" + name,
                        "--initial-advertise-peer-urls=" + peerUrls,
                        "--data-dir=/var/lib/etcd",
                        List.of(flags)));
        Stream.of("kube-apiserver", "kube-scheduler", "kube-controller-manager", "kube-vip")
                .forEach(other -> pod(other, List.of("--v=0")));
        return this;
    }

    void pod(String name, List<?> flags) {
        Programs.write(manifests.resolve(name + ".yaml"), """
                spec:
                  containers:
                  - name: %s
                    image: registry.example:5000/%1$s:3.5.16-0
                    command: [%1$s, "%s"]
                    volumeMounts: [{name: node, mountPath: /}]
                  volumes: [{name: node, hostPath: {path: %s}}]
                """.formatted(
                        name, flags.stream().map(String::valueOf).collect(joining("\", \"")), machine.root));
    }

    /** The command line of a restore. On kubeadm, the manifest says where the data is. */
    List<Object> command(Object... flags) {
        boolean kubeadm = Files.exists(manifests);
        return Programs.words("restore", snapshot, kubeadm ? List.of() : List.of("--data-dir", data), List.of(flags));
    }

    Result restore(Object... flags) {
        return machine.run(command("--yes", List.of(flags)));
    }

    /** Refuses with these words, and leaves the whole machine as it was. */
    void refuses(List<Object> command, int exit, String... words) {
        String before = TestNode.fingerprint(machine.root);
        machine.run(command).failed(exit, words);
        assertThat(TestNode.fingerprint(machine.root)).isEqualTo(before);
    }

    Contents contents() {
        return contentsOf(data.resolve("member/snap/db"));
    }

    static Contents contentsOf(Path database) {
        return Programs.unchecked(() -> {
            try (var file = FileChannel.open(database)) {
                return ((PageReport.Sound) new Database(file::read, file.size(), false).examine(Database.Depth.PAGES))
                        .read();
            }
        });
    }

    /** Each file below a directory with a hash of its content, wherever that directory lies. */
    static String filesIn(Path directory) {
        return Programs.run("sh", "-c", "cd \"$0\" && find . -type f -exec sha256sum {} + | sort -k2", directory)
                .succeeded()
                .out();
    }

    /** The words after {@code sudo etcd-snapshot}, of a command that has no quotes in it. */
    static List<String> wordsOf(String line) {
        return List.of(line.replaceFirst(".*sudo etcd-snapshot ", "").split(" "));
    }
}
