package io.etcdsnapshot.cli;

import io.etcdsnapshot.backup.Settings;
import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.cli.option.EtcdOptions;
import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.Options;
import io.etcdsnapshot.cli.option.S3Options;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.cli.output.LogFile;
import io.etcdsnapshot.distribution.DataDir;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.KubeadmManifest;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.distribution.NodeName;
import io.etcdsnapshot.distribution.SnapshotDir;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.store.local.Headroom;
import io.etcdsnapshot.text.Quantity;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Resolves the options, once, into what the operations need. */
record SettingsReader(Options options, Host host, Console console) {
    Settings read() {
        console.setLevels(options.isOn(Flag.DEBUG), options.isOn(Flag.QUIET));
        Node node = node();
        node.requireOutsideEtcd(Flag.DIR.spelling(), node.snapshotDir().path());
        options.path(Flag.LOG).ifPresent(file -> logTo(node.requireOutsideEtcd(Flag.LOG.spelling(), file)));
        requireLocalServer();

        var etcd = new EtcdOptions(options, node);
        Optional<Settings.S3> s3 = S3Options.read(options, console);
        if (s3.isEmpty()
                && node.snapshotDir().isDefault()
                && Files.notExists(node.snapshotDir().path())) {
            etcd.requireAddress(); // There is no etcd, no directory and no bucket to work with.
        }
        return new Settings(
                host,
                node,
                etcd::access,
                etcd.isDiscovered(),
                s3,
                options.path(Flag.KUBECONFIG),
                !options.isOn(Flag.NO_RECORDS),
                options.value(Flag.ETCD_TOKEN).map(Secret::new),
                options.duration(Flag.WAIT),
                new Headroom(options.parsed(Flag.MIN_FREE_SPACE, Quantity::parse, "a size such as 500Mi or 2Gi")));
    }

    /** The key is inherited from the server's config, and a full log disk must not cost a backup. */
    private void logTo(Path file) {
        boolean copy = options.isOn(Flag.ALSO_LOG_TO_STDERR);
        Attempt.failureOf(() -> console.redirect(LogFile.open(file, host.clock()), copy))
                .ifPresent(failure -> console.warn("Going on without --log: " + failure.sentence()));
    }

    private Node node() {
        Distro distro = options.distro();
        Optional<Path> dataDir = options.value(Flag.DATA_DIR)
                .map(host::expanded)
                .or(() -> switch (distro) {
                    case K3S, RKE2 -> Optional.of(distro.defaultDataDir(host));
                    case KUBEADM ->
                        KubeadmManifest.read(options.kubeadmManifest()).map(KubeadmManifest::dataDir);
                    case ETCD -> Optional.empty();
                });
        Optional<DataDir> server = dataDir.filter(_ -> distro.isRancher()).map(DataDir::new);
        Setting name = NodeName.find(options.setting(Flag.NODE_NAME), server, options.config(), host);
        return new Node(
                distro, name.value(), dataDir, SnapshotDir.of(options.value(Flag.DIR), server, host), options.config());
    }

    private void requireLocalServer() {
        options.value(Flag.ETCD_SERVER)
                .filter(url ->
                        Endpoint.parse(url, true).filter(Endpoint::isLoopback).isEmpty())
                .ifPresent(url -> {
                    throw Failure.usage(
                            "--etcd-server " + Options.shown(Flag.ETCD_SERVER, url)
                                    + " is not a loopback address, and this tool works only on the node that it runs on",
                            "run it on that server");
                });
    }
}
