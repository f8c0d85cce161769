package io.etcdsnapshot.restore;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.database.EtcdVersion;
import io.etcdsnapshot.distribution.Distribution;
import io.etcdsnapshot.distribution.Kubeadm;
import io.etcdsnapshot.distribution.KubeadmManifest;
import io.etcdsnapshot.distribution.PlainEtcd;
import io.etcdsnapshot.distribution.RancherServer;
import io.etcdsnapshot.distribution.UnitFile;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;

/** This node, as something to restore onto. It only looks. */
public record RestoreNode(Settings settings, Host host, Reporter reporter) {
    public Distribution distribution() {
        return settings.node().distribution();
    }

    /** Empty if nothing says where etcd's data is. */
    public Optional<EtcdDataDir> site(Optional<Path> walDir) {
        return switch (distribution()) {
            // Its links stay as they are, since the directories above it are the server's.
            case RancherServer server ->
                Optional.of(new EtcdDataDir(server.data().etcd(), Optional.empty()));
            case Kubeadm kubeadm ->
                kubeadm.dataDir()
                        .map(data -> EtcdDataDir.of(data, walDir.or(() -> pod().flatMap(_ -> kubeadm.walDir()))));
            case PlainEtcd plain -> plain.dataDir().map(data -> EtcdDataDir.of(data, walDir));
        };
    }

    Optional<KubeadmManifest> manifest() {
        return distribution() instanceof Kubeadm kubeadm ? kubeadm.manifest() : Optional.empty();
    }

    /** The manifest, unless {@code --data-dir} names some other directory than its own. */
    public Optional<KubeadmManifest> pod() {
        return manifest()
                .filter(pod -> pod.dataDir().isEmpty()
                        || pod.dataDir()
                                .map(Trees::real)
                                .equals(distribution().dataDir().map(Trees::real)));
    }

    /** Present on k3s and RKE2. Where the operator runs the service, it need not be one of systemd's. */
    public Optional<RancherService> setup(Optional<String> service, boolean needsUnit) {
        if (!(distribution() instanceof RancherServer server)) {
            return Optional.empty();
        }
        String name = SystemdUnit.nameOf(server.distro(), service);
        Supplier<RancherService> ofUnit = () -> new RancherService(server, SystemdUnit.read(name, host), name);
        return Optional.of(
                needsUnit || service.isPresent()
                        ? ofUnit.get()
                        : reporter.attempt("the service's flags", ofUnit)
                                .orElseGet(() -> new RancherService(server, UnitFile.NONE, name)));
    }

    Supervisor supervisor(RestoreRequest request) {
        if (request.noService()) {
            return new Supervisor.Operator();
        }
        return switch (distribution()) {
            case RancherServer server ->
                SystemdUnit.find(SystemdUnit.nameOf(server.distro(), request.service()), server.distro(), host);
            case Kubeadm kubeadm when pod().isPresent() -> new StaticPods(kubeadm.manifests());
            case Kubeadm _, PlainEtcd _ -> new Supervisor.Operator();
        };
    }

    /** Which etcd will run here, by the best witness. The old data only tells which one ran before. */
    public Optional<Setting> version(Optional<EtcdVersion> given, Optional<Path> program, MemberState present) {
        return found(given, "--etcd-version")
                .or(() -> found(manifest().flatMap(pod -> EtcdVersion.parse(pod.imageTag())), "by its manifest"))
                .or(() -> found(present.version().filter(_ -> present.running()), "by the running etcd"))
                .or(() -> program.or(() -> Program.find("etcd", host))
                        .filter(_ -> distribution() instanceof PlainEtcd)
                        .flatMap(file -> found(
                                reporter.attempt("etcd's version", () -> EtcdVersion.of(file))
                                        .flatMap(known -> known),
                                file.toString())))
                .or(() -> found(present.version(), "by its old data"));
    }

    private static Optional<Setting> found(Optional<EtcdVersion> version, String origin) {
        return version.map(known -> new Setting(known.toString(), origin));
    }
}
