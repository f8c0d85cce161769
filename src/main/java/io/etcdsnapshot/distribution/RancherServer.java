package io.etcdsnapshot.distribution;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.etcd.Endpoint;
import io.etcdsnapshot.kine.SqliteFiles;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.store.Layout;
import io.etcdsnapshot.store.local.SnapshotDir;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A k3s or RKE2 server. The two share one layout, and take snapshots of their own. */
public record RancherServer(Distro distro, DataDir data, GivenPaths given, ServerConfig config, Host host)
        implements Distribution {
    static Path defaultDataDir(Distro distro, Host host) {
        Path rootless = host.home().resolve(".rancher/k3s");
        // A user without a rootless server of their own has most likely forgotten sudo.
        return distro == Distro.K3S && !host.superuser() && Files.exists(rootless.resolve("server"))
                ? rootless
                : host.system("/var/lib/rancher/" + distro.id());
    }

    @Override
    public Optional<Path> dataDir() {
        return Optional.of(data.path());
    }

    /** Its links stay as they are, since the directories above it are the server's. */
    @Override
    public Optional<Path> etcdDataDir() {
        return Optional.of(data.etcd());
    }

    @Override
    public void requireDataDir() {
        if (Files.notExists(data.path())) {
            throw Failure.of(
                    "there is no " + distro.id() + " data directory at " + data.path(),
                    "name the right one with --data-dir");
        }
    }

    @Override
    public List<Path> etcdDirs() {
        return Stream.concat(Stream.of(data.etcd(), data.member()), data.separateWal().stream())
                .toList();
    }

    /** A relative path starts at the server's own directory, and stays relative in locations. */
    @Override
    public SnapshotDir snapshotDir(Optional<String> configured, Host host) {
        Path spelled = configured.map(Path::of).orElse(data.snapshots()).normalize();
        Path path = data.server().resolve(spelled).normalize();
        return new SnapshotDir(path, spelled.toString(), path.equals(data.snapshots()));
    }

    /** The server also looks for snapshots in hidden folders of their directory. */
    @Override
    public Path journalDir(SnapshotDir snapshots) {
        return data.server().resolve("db/journal");
    }

    /** The server would take a note in the snapshot directory for a snapshot. */
    @Override
    public Path uploadNotes(SnapshotDir snapshots) {
        return snapshots.sidecars();
    }

    /** On a server that has been built it is one place, whatever directory a command is given. */
    @Override
    public Path storeNotes(SnapshotDir snapshots) {
        Path usual = data.snapshots().resolve(Layout.SIDECARS_OF_A_SERVER).normalize();
        return Files.isDirectory(usual.resolveSibling("etcd/member/wal"))
                        || Files.exists(data.sqlite().database())
                ? usual
                : uploadNotes(snapshots);
    }

    @Override
    public Optional<Path> encryptionConfig() {
        return operatorsEncryptionConfig(servicesConfig())
                .or(() -> Optional.of(data.server().resolve("cred/encryption-config.json"))
                        .filter(not(Files::notExists)));
    }

    @Override
    public Optional<String> etcdOverrides() {
        return passedOn(servicesConfig().all("kube-apiserver-arg"), "etcd-servers-overrides");
    }

    /** One that takes the place of the server's own, which a snapshot would hold. */
    Optional<Path> operatorsEncryptionConfig(ServerConfig services) {
        return passedOn(services.all("kube-apiserver-arg"), "encryption-provider-config")
                .map(data.server()::resolve);
    }

    @Override
    public Optional<Path> kubeconfig() {
        return Optional.of(data.kubeconfig());
    }

    @Override
    public Optional<Secret> token(Reporter reporter) {
        return reporter.attempt("the token file", () -> SmallFiles.text(data.tokenFile()))
                .flatMap(text -> text)
                .map(Secret::new);
    }

    @Override
    public Optional<LocalEtcd> discoverEtcd(boolean required) {
        Setting urls = data.etcdSettingIfReadable("listen-client-urls").orElse(Setting.byDefault(""));
        return Optional.of(LocalEtcd.of(
                Endpoint.ofListener(urls.value(), data.server()::resolve),
                urls.origin(),
                data.etcdTls("server-ca.crt"),
                List.of(
                        LocalEtcd.identityAt(data.etcdTls("client")),
                        LocalEtcd.identityAt(data.etcdTls("server-client")))));
    }

    @Override
    public Optional<String> etcdQuota() {
        return data.etcdSettingIfReadable("listen-client-urls")
                .map(_ -> data.etcdSettingIfReadable("quota-backend-bytes")
                        .map(Setting::value)
                        .orElse(""));
    }

    @Override
    public Optional<SqliteFiles> sqlite() {
        return new Readiness(distro, data, config).isOnSqlite() ? Optional.of(data.sqlite()) : Optional.empty();
    }

    @Override
    public void requireOwnDatastore(Reporter reporter) {
        RancherService service =
                ServerTarget.of(this, RestoreTarget.Options.LOOKING, reporter).service();
        if (service.externalDatastore().isPresent()) {
            throw Readiness.external(distro);
        } else if (service.disablesEtcd()) {
            throw Readiness.withoutEtcd(distro);
        }
    }

    @Override
    public Optional<Rootless> rootless() {
        return Rootless.find(data, host);
    }

    @Override
    public Optional<String> missingForEtcd(Instant now) {
        requireDataDir();
        return new Readiness(distro, data, config).missing(now);
    }

    @Override
    public RestoreTarget restoreTarget(RestoreTarget.Options options, Host host, Reporter reporter) {
        return ServerTarget.of(this, options, reporter);
    }

    @Override
    public Optional<List<String>> resetCommand(Path snapshot) {
        return Optional.of(
                Stream.of(List.of(distro.id(), "server"), resetFlags(snapshot), placeFlags(!hasConfigOfOurs()))
                        .flatMap(List::stream)
                        .toList());
    }

    /** Whether {@code --config} names a file that is meant for us alone, so that the server's is another. */
    public boolean hasConfigOfOurs() {
        return given.configFile().isPresent() && config.hasStores();
    }

    /** The config that the server itself reads, as far as we can tell without its unit. */
    ServerConfig servicesConfig() {
        ServerConfig usual = hasConfigOfOurs() ? ServerConfig.load(distro.defaultConfig(host)) : config;
        return usual.files().isEmpty() ? config : usual;
    }

    /** The last value of a flag among those that a key such as {@code etcd-arg} passes on. */
    public static Optional<String> passedOn(List<Setting> arguments, String flag) {
        return arguments.reversed().stream()
                .map(setting -> setting.value().replaceFirst("^-*", ""))
                .filter(argument -> argument.startsWith(flag + "="))
                .map(argument -> argument.substring(flag.length() + 1))
                .findFirst();
    }

    /** The flags that have the server restore a plain snapshot file. */
    static List<String> resetFlags(Path snapshot) {
        // With S3 on in its config, a server would look for the path in the bucket.
        return List.of("--cluster-reset", "--cluster-reset-restore-path=" + snapshot, "--etcd-s3=false");
    }

    /** The flags that repeat to the server what the operator has told us of where things are. */
    List<String> placeFlags(boolean withConfig) {
        return Stream.concat(
                        given.dataDir().stream().map(path -> "--data-dir=" + path),
                        given.configFile().stream().filter(_ -> withConfig).map(file -> "--config=" + file))
                .toList();
    }
}
