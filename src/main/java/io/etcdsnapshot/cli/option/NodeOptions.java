package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.cli.flag.Affects;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.distribution.GivenPaths;
import io.etcdsnapshot.distribution.Manifests;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.os.Host;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import picocli.CommandLine.Option;

/** Where things are on this node. */
public final class NodeOptions {
    @Option(
            names = {"--config", "-c"},
            paramLabel = "FILE",
            description = "Read this file and FILE.d/*.yaml instead of the distribution's config.yaml.")
    @Source(
            file = InFile.NEVER,
            variables = {"K3S_CONFIG_FILE", "RKE2_CONFIG_FILE"})
    Optional<Path> config = Optional.empty();

    @Option(
            names = {"--data-dir", "-d"},
            paramLabel = "DIR",
            description = "The server's data directory.")
    @Source(variables = {"K3S_DATA_DIR", "RKE2_DATA_DIR"})
    Optional<String> dataDir = Optional.empty();

    @Option(
            names = "--node-name",
            paramLabel = "NAME",
            description = "The node's name in file names and records. Found when absent.")
    @Source(variables = {"K3S_NODE_NAME", "RKE2_NODE_NAME"})
    Optional<String> nodeName = Optional.empty();

    @Option(
            names = {"--dir", "--etcd-snapshot-dir"},
            paramLabel = "DIR",
            description = "The snapshot directory. Only the default one is ever created.")
    Optional<String> dir = Optional.empty();

    @Option(
            names = "--journal-dir",
            paramLabel = "DIR",
            description =
                    "The journal's directory. When absent, server/db/journal on k3s and RKE2, and .journal in the snapshot directory elsewhere.")
    @Affects(Concern.JOURNAL)
    Optional<Path> journalDir = Optional.empty();

    @Option(
            names = {"--etcd-token", "-t"},
            paramLabel = "TOKEN",
            description =
                    "The server token, whose hash is stored with each copy. Read from the data directory when absent.")
    @Affects(Concern.TOKEN)
    Optional<Secret> token = Optional.empty();

    /** Accepted for k3s's sake if it is a loopback address, and not used. */
    @Option(
            names = {"--etcd-server", "-s"},
            paramLabel = "URL",
            hidden = true)
    @Source(masked = Source.Masked.LOGIN_IN_URL)
    Optional<String> server = Optional.empty();

    @Option(
            names = "--etcd-manifest",
            paramLabel = "FILE",
            description = "kubeadm's static pod for etcd, if not in /etc/kubernetes/manifests.")
    Optional<Path> manifest = Optional.empty();

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description =
                    "The cluster that holds the records and the S3 config Secret. The server's own admin.kubeconfig when absent.")
    Optional<Path> kubeconfig = Optional.empty();

    @Option(names = "--no-records", description = "Do not update ETCDSnapshotFile records.")
    @Affects(Concern.RECORDS)
    boolean noRecords;

    @Option(
            names = "--wait",
            paramLabel = "DURATION",
            defaultValue = "1m",
            description = "How long to wait for the lock, or for a starting server.")
    @Affects(Concern.LOCK)
    Duration waitLimit = Duration.ZERO;

    GivenPaths paths(Host host) {
        return new GivenPaths(
                dataDir.map(host::expanded),
                config,
                manifest.map(file -> new Manifests(file).findEtcd()).orElseGet(() -> Manifests.findUsual(host)));
    }

    void requireLocalServer(Options options) {
        if (server.isPresent()
                && Endpoint.parse(server.get(), true)
                        .filter(Endpoint::isLoopback)
                        .isEmpty()) {
            throw Failure.usage(
                    "--etcd-server " + options.named("--etcd-server").shown(server.get())
                            + " is not a loopback address, and this tool works only on the node that it runs on",
                    "run it on that server");
        }
    }
}
