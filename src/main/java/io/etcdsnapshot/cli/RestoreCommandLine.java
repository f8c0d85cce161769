package io.etcdsnapshot.cli;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.Options;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.KubeadmManifest;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.text.Text;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The shell command that restores a plain snapshot file. */
final class RestoreCommandLine {
    static String of(Distro distro, Path file, Options options, Node node) {
        var words = new ArrayList<String>();
        if (distro.isRancher()) {
            // With S3 on in its config, a server would look for the path in the bucket.
            words.addAll(List.of(
                    distro.id(),
                    "server",
                    "--cluster-reset",
                    "--cluster-reset-restore-path=" + file,
                    "--etcd-s3=false"));
            options.value(Flag.DATA_DIR)
                    .flatMap(_ -> node.dataDir())
                    .ifPresent(data -> words.add("--data-dir=" + data));
            options.path(Flag.CONFIG).ifPresent(config -> words.add("--config=" + config));
        } else {
            words.addAll(List.of(
                    "etcdutl",
                    "snapshot",
                    "restore",
                    file.toString(),
                    "--data-dir=" + node.dataDir().orElse(Path.of("/var/lib/etcd")) + "-restored"));
            if (distro == Distro.KUBEADM) {
                Attempt.of(() -> KubeadmManifest.read(options.kubeadmManifest()))
                        .value()
                        .flatMap(found -> found)
                        .ifPresent(manifest -> words.addAll(membership(manifest.flags())));
            }
        }
        return words.stream().map(Text::shellWord).collect(joining(" "));
    }

    private static List<String> membership(Map<String, String> flags) {
        String name = flags.get("name");
        String peer = flags.get("initial-advertise-peer-urls");
        return name == null || peer == null
                ? List.of()
                : List.of(
                        "--name=" + name,
                        "--initial-advertise-peer-urls=" + peer,
                        "--initial-cluster=" + name + "=" + peer);
    }

    static String preparation(Distro distro, boolean tokenUnknown) {
        if (!distro.isRancher()) {
            return "To restore it, stop etcd, run this command (with etcdctl before etcd 3.5), and put the new directory in the old one's place:";
        }
        return "To restore it, stop " + distro.id()
                + " on every server, take any server: line out of this one's config, and run this command"
                + (tokenUnknown ? ", adding the cluster's --token:" : ":");
    }

    private RestoreCommandLine() {}
}
