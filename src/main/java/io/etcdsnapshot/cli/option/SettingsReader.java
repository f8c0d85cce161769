package io.etcdsnapshot.cli.option;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.cli.output.LogFile;
import io.etcdsnapshot.config.ConfigFiles;
import io.etcdsnapshot.config.EtcdSettings;
import io.etcdsnapshot.config.Resolver;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.distribution.Distribution;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.DistroDetection;
import io.etcdsnapshot.distribution.GivenPaths;
import io.etcdsnapshot.distribution.Node;
import io.etcdsnapshot.distribution.NodeName;
import io.etcdsnapshot.distribution.PlainEtcd;
import io.etcdsnapshot.distribution.ServerConfig;
import io.etcdsnapshot.kube.Kubeconfig;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.scratch.Headroom;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Resolves the shared options, once, into the settings of a command. It also sets the console up as they say. */
public final class SettingsReader {
    /** The settings, and the resolver's values for the command's own options. */
    public record Resolved(Settings settings, Options options, ConfigFiles.Layers files) {}

    private final SharedOptions shared;
    private final List<OptionInfo> accepted;
    private final Set<Concern> concerns;
    private final Restrictions restrictions;
    private final Map<String, String> flags;
    private final Host host;
    private final Console console;

    /** @param accepted all the options of the command that runs */
    public SettingsReader(
            SharedOptions shared,
            List<OptionInfo> accepted,
            Set<Concern> concerns,
            Restrictions restrictions,
            Map<String, String> flags,
            Host host,
            Console console) {
        this.shared = shared;
        this.accepted = accepted;
        this.concerns = concerns;
        this.restrictions = restrictions;
        this.flags = new HashMap<>(flags);
        this.host = host;
        this.console = console;
    }

    public Resolved read() {
        // The distribution decides which file and variables apply, so a file that is named is read first, for clues.
        Optional<ServerConfig> named = Optional.ofNullable(flags.get("config"))
                .filter(not(String::isEmpty))
                .map(host::absolute)
                .map(ConfigFiles::named);
        Options clues = options(Distro.ETCD, named.orElseGet(ServerConfig::empty));
        clues.fillEarly("--distro", "--config", "--data-dir", "--etcd-manifest");
        Optional<Distro> found = shared.distro.distro.or(
                () -> DistroDetection.detect(host, shared.node.paths(host), concerns.contains(Concern.RESTORE)));

        Distro distro = found.orElse(Distro.ETCD);
        ConfigFiles.Layers files = ConfigFiles.of(distro, named, host, console);
        Options options = options(distro, files.all());
        options.secrets().forEach(console::conceal);
        return new Resolved(settings(found, files, options), options, files);
    }

    private Options options(Distro distro, ServerConfig config) {
        return new Options(accepted, concerns, new Resolver(flags, distro, config, host), host);
    }

    private Settings settings(Optional<Distro> distro, ConfigFiles.Layers files, Options options) {
        ServerConfig config = files.all();
        OutputOptions output = shared.output;
        options.fillEarly("--debug", "--quiet", "--log", "--alsologtostderr");
        console.setLevels(output.debug, output.quiet);

        NodeOptions given = options.fill(shared.node);
        GivenPaths paths = given.paths(host);
        Distribution distribution = distro.map(known -> Distribution.of(known, paths, files.server(), host))
                .orElseGet(() -> new PlainEtcd(paths.dataDir(), true));
        Setting name =
                new NodeName(distribution, config, host, console).find(options.setting(options.named("--node-name")));
        restrictions.enforce(flags, options, distribution, config, host, console);
        options.fillEarly("--dir");
        var node = new Node(distribution, name.value(), distribution.snapshotDir(given.dir, host));
        node.requireOutsideEtcd("--dir", node.snapshotDir().path());
        output.log.ifPresent(file -> logTo(
                node.requireOutsideEtcd("--log", file),
                serversLog(distribution, files.server()),
                output.alsoLogToStderr));
        config.missing()
                .forEach(file -> console.warn("The config file " + file.file() + ", which " + file.namedBy()
                        + " names, does not exist. Until it does, the default retention is 0, which prunes nothing."));
        options.fill(output).requireFormatFor(concerns);
        given.requireLocalServer(options);

        EtcdSettings etcd = options.fill(shared.etcd).settings(distribution);
        Optional<Settings.S3> s3 = options.fill(shared.s3).settings(options, host, console);
        SnapshotOptions snapshot = options.fill(shared.snapshot);
        return new Settings(
                node,
                name,
                paths,
                config,
                etcd,
                s3,
                new StoresReader(node, s3, host, console).read(config),
                new Kubeconfig(given.kubeconfig, distribution.kubeconfig(), distribution.administratorsKubeconfig()),
                !given.noRecords,
                given.token,
                given.waitLimit,
                new Headroom(snapshot.minFreeSpace),
                snapshot.identities.stream()
                        .filter(not(String::isEmpty))
                        .map(host::absolute)
                        .toList(),
                given.journalDir);
    }

    /** Only k3s and RKE2 share their config file with us. */
    private Optional<Path> serversLog(Distribution distribution, ServerConfig config) {
        return distribution.distro().isRancher()
                ? console.attempt(
                                "the server's log",
                                () -> config.last(List.of("log", "l")).map(log -> host.absolute(log.value())))
                        .flatMap(log -> log)
                : Optional.empty();
    }

    /** The key is inherited from the server's config, and a full log disk must not cost a backup. */
    private void logTo(Path file, Optional<Path> serversLog, boolean copyToStderr) {
        try {
            console.redirect(LogFile.open(file, serversLog, host.clock()), copyToStderr);
        } catch (Failure e) {
            console.warn("Going on without --log: " + e.sentence());
        }
    }
}
