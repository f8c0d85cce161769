package io.etcdsnapshot.cli.option;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.cli.flag.Conversions;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.database.EtcdVersion;
import io.etcdsnapshot.distribution.RestoreTarget;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.restore.Bump;
import io.etcdsnapshot.restore.InitialCluster;
import io.etcdsnapshot.restore.RestoreRequest;
import io.etcdsnapshot.text.GoValues;
import io.etcdsnapshot.text.Text;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** How a snapshot is to be restored. Only the WAL directory can also stand in a config file. */
public final class RestoreOptions {
    /** A second run with other values for these is another restore. */
    private static final Set<String> DECISIVE = Set.of(
            "--bump-revision",
            "--member",
            "--single-member",
            "--initial-cluster",
            "--wal-dir",
            "--no-service",
            "--service",
            "--cluster",
            "--at",
            "--at-revision",
            "--store",
            "--name");
    /** These do not carry over to another member's node, or are given there anew. */
    private static final Set<String> OF_THIS_NODE = Set.of(
            "--bump-revision",
            "--member",
            "--initial-cluster",
            "--cluster",
            "--at",
            "--at-revision",
            "--journal-dir",
            "--store",
            "--name",
            "--node-name",
            "--endpoints",
            "--dry-run",
            "--output",
            "--debug",
            "--quiet");

    @Option(
            names = "--bump-revision",
            paramLabel = "N",
            converter = Count.class,
            description =
                    "Raise the revision by N, so that watchers list again. 0 turns that off. A whole number of billions when absent.")
    @Source(file = InFile.NEVER)
    private Optional<Long> bump = Optional.empty();

    @Option(
            names = "--member",
            paramLabel = "NAME",
            description = "Which member this node is. On kubeadm, its manifest tells.")
    @Source(file = InFile.NEVER)
    private Optional<String> member = Optional.empty();

    @Option(
            names = "--single-member",
            description = "Make a cluster of this member alone. For k3s on SQLite: the other servers are gone.")
    @Source(file = InFile.NEVER)
    private boolean single;

    @Option(
            names = "--initial-cluster",
            paramLabel = "NAME=URL,...",
            description = "The members and their peer URLs, if not the snapshot's own.")
    @Source(file = InFile.NEVER)
    private Optional<String> initialCluster = Optional.empty();

    @Option(
            names = "--wal-dir",
            paramLabel = "DIR",
            description = "etcd's --wal-dir, if it has one. On kubeadm, its manifest tells.")
    @Source(file = InFile.ON_PLAIN_ETCD)
    private Optional<Path> walDir = Optional.empty();

    @Option(names = "--no-service", description = "Neither stop nor start anything. etcd must be stopped already.")
    @Source(file = InFile.NEVER)
    private boolean noService;

    @Option(
            names = "--service",
            paramLabel = "UNIT",
            description = "The server's systemd unit, if not k3s or rke2-server.")
    @Source(file = InFile.NEVER)
    private Optional<String> service = Optional.empty();

    @Option(
            names = "--etcd-version",
            paramLabel = "X.Y",
            converter = Version.class,
            description = "The version of the etcd that will run here. Found when absent.")
    @Source(file = InFile.NEVER)
    private Optional<EtcdVersion> version = Optional.empty();

    @Option(
            names = "--accept-unreadable-secrets",
            description = "Go on although the keys of the snapshot's Secrets are not here.")
    @Source(file = InFile.NEVER)
    private boolean acceptsUnreadableSecrets;

    /** What these options ask for. A rejoin has no snapshot. */
    public RestoreRequest request(
            Optional<String> snapshot, SnapshotFilter wanted, boolean dryRun, Options options, Host host) {
        String words = Text.shellCommand(Stream.of(
                        options.repeat("--undo"::equals),
                        List.of(snapshot.orElse("--rejoin")),
                        options.repeat(DECISIVE::contains))
                .flatMap(List::stream)
                .toList());
        return new RestoreRequest(
                snapshot,
                wanted,
                bump,
                new InitialCluster.Choice(member, single, initialCluster),
                new RestoreTarget.Options(walDir, service, noService),
                version,
                acceptsUnreadableSecrets,
                dryRun,
                words,
                options.repeat("--config"::equals).stream()
                        .findFirst()
                        .map(flag -> host.absolute(flag.split("=", 2)[1])),
                options.repeat(not(OF_THIS_NODE::contains)));
    }

    static final class Count implements Conversions.Converter<Long> {
        @Override
        public Long convert(String text) {
            return Conversions.require(
                    GoValues.integer(text).filter(count -> count >= 0 && count <= Bump.HIGHEST),
                    "a whole number from 0 to " + Bump.HIGHEST);
        }
    }

    static final class Version implements Conversions.Converter<EtcdVersion> {
        @Override
        public EtcdVersion convert(String text) {
            return Conversions.require(EtcdVersion.parse(text), "a version such as 3.5");
        }
    }
}
