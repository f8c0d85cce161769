package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A running rootless k3s whose network namespace is not ours, so that its loopback is not ours either. */
public record Rootless(Path dataDir, String pid) {
    static Optional<Rootless> find(DataDir data, Host host) {
        return Attempt.of(() -> SmallFiles.text(data.path().resolve("rootless/child_pid")))
                .value()
                .flatMap(text -> text)
                .filter(pid -> pid.matches("\\d+") && hasAnotherNetwork(pid, host))
                .map(pid -> new Rootless(data.path(), pid));
    }

    private static boolean hasAnotherNetwork(String pid, Host host) {
        try {
            return !Files.readSymbolicLink(host.system("/proc/" + pid + "/ns/net"))
                    .equals(Files.readSymbolicLink(host.system("/proc/self/ns/net")));
        } catch (IOException serverIsGone) {
            return false;
        }
    }

    /** In there we are root, and would look for root's data directory. */
    public Failure outOfReach() {
        return Failure.of(
                "this k3s is rootless, so its etcd listens in a network namespace of its own",
                "run this command in there, as in: nsenter --target " + pid
                        + " --user --net --preserve-credentials etcd-snapshot save --data-dir "
                        + Text.shellWord(dataDir.toString()));
    }
}
