package io.etcdsnapshot.distribution;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Processes;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.text.Yaml;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The kubelet, which runs a pod for as long as its manifest is in place. With the manifests aside, not even a reboot starts etcd.
 *
 * <p>The kubelet itself is stopped too. One that ran on would start the restored cluster's pods with the Secrets that it has cached.
 *
 * @param kubelet its unit, if systemd runs it
 */
public record StaticPods(Manifests manifests, Optional<SystemdUnit> kubelet) implements Supervisor {
    public static final SystemdUnit KUBELET = new SystemdUnit("kubelet.service", true, true);

    /** An etcd that keeps crashing is not running just now, but its start may be under way. */
    private static final Duration NOTICE = Duration.ofSeconds(2);
    /** An API server would wait a minute for its watchers, and has nothing to save. */
    private static final Duration GRACE = Duration.ofSeconds(3);

    /** The kubelet counts only if these manifests are its own. */
    static StaticPods of(Manifests manifests, Host host) {
        Path watched = Attempt.of(() -> Yaml.read(host.system("/var/lib/kubelet/config.yaml")))
                .value()
                .flatMap(config -> config)
                .map(config -> config.get("staticPodPath").text())
                .filter(path -> path.startsWith("/"))
                .map(host::system)
                .orElse(Trees.parent(host.system(KubeadmManifest.DEFAULT_PATH)));
        Optional<UnitFile> unit = Trees.real(watched).equals(Trees.real(manifests.home()))
                ? Attempt.of(() -> SystemdUnit.read(KUBELET.name(), host)).value()
                : Optional.empty();
        if (unit.filter(text -> text.command().isEmpty()).isPresent()) {
            throw Failure.of(
                    KUBELET.name() + " is masked, so nothing would start etcd again",
                    "run `sudo systemctl unmask kubelet` first");
        }
        return new StaticPods(manifests, unit.map(_ -> KUBELET));
    }

    @Override
    public void stop(EtcdDataDir site, Host host) throws IOException {
        for (String container : Manifests.CONTROL_PLANE) {
            for (StaticPod pod : Manifests.in(manifests.home(), container, host)) {
                Trees.move(pod.file(), manifests.aside().resolve(pod.file().getFileName()));
            }
        }
        boolean wasRunning = site.isInUse();
        kubelet.ifPresent(unit -> unit.stop(site, host, () -> endClients(host)));
        if (!wasRunning) {
            Interrupted.sleep(NOTICE);
            kubelet.ifPresent(_ -> site.endEtcd());
        }
    }

    /** A container outlives the kubelet, whether that was stopped just now or long ago. */
    private void endClients(Host host) {
        List<StaticPod> pods = Manifests.CONTROL_PLANE.stream()
                .filter(not(Manifests.ETCD::equals))
                .flatMap(container -> Manifests.in(manifests.aside(), container, host).stream())
                .toList();
        Processes.end(Processes.running(words -> pods.stream().anyMatch(pod -> pod.runs(words))), GRACE);
    }

    @Override
    public void start(Host host, Duration limit) throws IOException {
        for (Path manifest : Trees.entries(manifests.aside())) {
            Path home = manifests.home().resolve(manifest.getFileName());
            if (!Trees.exists(home)) {
                Trees.move(manifest, home);
            }
        }
        if (Trees.entries(manifests.aside()).isEmpty()) {
            Files.deleteIfExists(manifests.aside());
        }
        kubelet.ifPresent(unit -> unit.start(host, limit));
    }

    @Override
    public Supervisor asItIsNow(Host host) {
        return of(manifests, host);
    }

    @Override
    public boolean isHolding() {
        return Files.exists(manifests.aside());
    }

    @Override
    public boolean startsEtcd() {
        return kubelet.isPresent();
    }

    @Override
    public Optional<ControlPlane> controlPlane(Host host) {
        return Optional.of(new ControlPlane(manifests, host));
    }
}
