package io.etcdsnapshot.distribution;

import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.store.local.SnapshotDir;
import java.nio.file.Path;
import java.util.Optional;

/**
 * An etcd of which we know only what the operator tells us.
 *
 * @param assumed whether it stands here only because nothing was named or found
 */
public record PlainEtcd(Optional<Path> dataDir, boolean assumed, Optional<ExternalEtcd> external)
        implements Distribution {
    public PlainEtcd(Optional<Path> dataDir, boolean assumed) {
        this(dataDir, assumed, Optional.empty());
    }

    /** With a data directory, the operator means the etcd on this machine. */
    static PlainEtcd of(GivenPaths given, Host host) {
        return new PlainEtcd(
                given.dataDir(), false, given.dataDir().isEmpty() ? ExternalEtcd.find(given, host) : Optional.empty());
    }

    @Override
    public Distro distro() {
        return Distro.ETCD;
    }

    @Override
    public Path lockTarget(SnapshotDir snapshots) {
        return snapshots.path();
    }

    @Override
    public Optional<LocalEtcd> discoverEtcd(boolean required) {
        return Optional.empty();
    }

    @Override
    public RestoreTarget restoreTarget(RestoreTarget.Options options, Host host, Reporter reporter) {
        // A machine that is to replace a lost node has only the programs.
        if (assumed
                && dataDir.isEmpty()
                && !options.noService()
                && Program.find("kubeadm", host).isPresent()) {
            return Kubeadm.of(new GivenPaths(Optional.empty(), Optional.empty(), Manifests.findUsual(host)), host)
                    .restoreTarget(options, host, reporter);
        }
        return new PlainTarget(
                dataDir.map(data -> EtcdDataDir.of(data, options.walDir())), KeyPlacement.NONE, host, reporter);
    }
}
