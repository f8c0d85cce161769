package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Program;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The service of a k3s or RKE2 server, or of a kubelet.
 *
 * @param wasActive before the restore began
 * @param etcdOutlivesIt true where etcd is a pod
 */
public record SystemdUnit(String name, boolean wasActive, boolean etcdOutlivesIt) implements Supervisor {
    private static final Duration LIMIT = Duration.ofMinutes(5);
    private static final int TRIES = 4;

    static String nameOf(Distro distro, Optional<String> given) {
        String name = given.orElse(distro == Distro.RKE2 ? "rke2-server" : "k3s");
        if (!name.matches("\\w[-\\w.@:]*")) {
            throw Failure.usage("--service " + name + " is no unit's name");
        }
        return name.endsWith(".service") ? name : name + ".service";
    }

    static SystemdUnit find(String name, Distro distro, Host host) {
        return new SystemdUnit(name, isUpOrComing(name, host), distro == Distro.RKE2);
    }

    static UnitFile read(String name, Host host) {
        Program.Ending text = systemctl("cat", name, host, LIMIT);
        if (text.code() != 0) {
            throw Failure.of(
                    "systemctl cannot show " + name + " (" + text.lastLine() + ")",
                    "name the server's unit with --service, or stop the server yourself and use --no-service");
        }
        return UnitFile.parse(text.output(), name, host);
    }

    @Override
    public void stop(EtcdDataDir site, Host host) {
        stop(site, host, () -> {});
    }

    /** @param endClients what else outlives the service, and should go before etcd does */
    void stop(EtcdDataDir site, Host host, Runnable endClients) {
        require("stop", systemctl("stop", name, host, LIMIT));
        if (etcdOutlivesIt) {
            // The kubelet went with the service, so nothing starts the pod again.
            endClients.run();
            site.endEtcd();
        }
    }

    @Override
    public boolean startsEtcd() {
        return true;
    }

    @Override
    public void start(Host host, Duration limit) {
        Program.Ending ending = systemctl("start", name, host, limit);
        // systemctl tells of the first try alone, while a unit with Restart=always goes on to the next.
        for (int tries = 1; tries < TRIES && ending.code() != 0 && isUpOrComing(name, host); tries++) {
            ending = systemctl("start", name, host, limit);
        }
        require("start", ending);
    }

    private static boolean isUpOrComing(String name, Host host) {
        Program.Ending state = systemctl("is-active", name, host, LIMIT);
        return state.code() == 0 || state.lastLine().equals("activating");
    }

    private void require(String verb, Program.Ending ending) {
        if (ending.code() != 0) {
            throw Failure.of(
                    "`systemctl " + verb + " " + name + "` failed with exit code " + ending.code(),
                    "see `journalctl -u " + name + "`");
        }
    }

    private static Program.Ending systemctl(String verb, String name, Host host, Duration limit) {
        Path program = Program.find("systemctl", host)
                .orElseThrow(() -> Failure.of(
                        "there is no systemctl on this machine", "stop the server yourself, and use --no-service"));
        try {
            return new Program(List.of(program.toString(), verb, name), host.environment()).run(limit);
        } catch (Failure e) {
            throw e.within("`systemctl " + verb + " " + name + "` failed");
        }
    }
}
