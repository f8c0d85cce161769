package io.etcdsnapshot.distribution;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.format.KeyBundle;
import io.etcdsnapshot.os.SmallFiles;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.snapshot.Member;
import io.etcdsnapshot.snapshot.TokenHash;
import io.etcdsnapshot.text.Json;
import io.etcdsnapshot.text.Setting;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A k3s or RKE2 server, which restores into etcd by a reset of its own. */
public record ServerTarget(RancherServer server, RancherService service, Options options, KeyPlacement keys)
        implements RestoreTarget {
    /** It sorts after the drop-ins that people and Rancher write. */
    private static final String DATA_DIR_DROP_IN = "zz-restored-data-dir.yaml";

    /** Where the operator runs the service, it need not be one of systemd's. */
    static ServerTarget of(RancherServer server, Options options, Reporter reporter) {
        String name = SystemdUnit.nameOf(server.distro(), options.service());
        Supplier<RancherService> ofUnit = () -> new RancherService(server, SystemdUnit.read(name, server.host()), name);
        RancherService service = !options.noService() || options.service().isPresent()
                ? ofUnit.get()
                : reporter.attempt("the service's flags", ofUnit)
                        .orElseGet(() -> new RancherService(server, UnitFile.NONE, name));
        return new ServerTarget(server, service, options, KeyPlacement.NONE);
    }

    @Override
    public Optional<EtcdDataDir> site() {
        return server.etcdDataDir().map(data -> new EtcdDataDir(data, Optional.empty()));
    }

    @Override
    public Supervisor supervisor() {
        return options.noService()
                ? new Supervisor.Operator()
                : SystemdUnit.find(
                        SystemdUnit.nameOf(server.distro(), options.service()), server.distro(), server.host());
    }

    /** What holds its data now, if anything does. */
    public Optional<DatastoreKind> presentDatastore() {
        if (server.sqlite().isPresent()) {
            return Optional.of(DatastoreKind.SQLITE);
        }
        return Files.exists(server.data().etcd().resolve("member"))
                ? Optional.of(DatastoreKind.ETCD)
                : Optional.empty();
    }

    /**
     * The one that it will start on. Many take {@code cluster-init} out once their cluster exists, so only {@code cluster-init: false}
     * moves a server off etcd.
     *
     * @param snapshot the one that the data comes from
     * @param goesBack whether it is this server's own data from before a restore
     */
    public DatastoreChoice datastoreFor(DatastoreKind snapshot, boolean goesBack) {
        Optional<DatastoreChoice> configured = service.configuredDatastore();
        Optional<DatastoreKind> present = presentDatastore();
        if (configured.isPresent()) {
            return configured.get();
        } else if (goesBack) {
            return new DatastoreChoice(snapshot, "the old data was in it");
        } else if (present.equals(Optional.of(DatastoreKind.ETCD))) {
            return new DatastoreChoice(
                    DatastoreKind.ETCD, "the server has its data there; cluster-init: false would move it to SQLite");
        } else if (present.isEmpty() && !service.hasUnit() && snapshot == DatastoreKind.ETCD) {
            // A server starts on etcd's data whatever its flags are, but on SQLite's only without --cluster-init.
            return new DatastoreChoice(
                    DatastoreKind.ETCD, "the service's flags are unknown; cluster-init: false would choose SQLite");
        }
        return new DatastoreChoice(
                DatastoreKind.SQLITE, "cluster-init is not set; cluster-init: true would choose etcd");
    }

    /** With the config files that it has by now. */
    public ServerTarget reread() {
        return new ServerTarget(server, service.reread(), options, keys);
    }

    @Override
    public void requireReplaceable() {
        service.requireUsualPlaces();
        site().ifPresent(EtcdDataDir::requireRenamable);
        if (server.sqlite().isPresent()
                && Files.isSymbolicLink(server.data().sqlite().database())) {
            throw Failure.of(
                    server.data().sqlite() + " is a link, so it cannot be swapped",
                    "make it a plain file for the restore; a disk can be mounted at its directory instead");
        }
    }

    /** The reset defragments the new database while the snapshot is still there, and tries until that has succeeded. */
    @Override
    public long roomFor(long size) {
        return server.distro().roomToRestore(size);
    }

    @Override
    public ServerTarget with(KeyBundle stored) {
        Optional<String> own =
                SmallFiles.text(server.data().tokenFile()).map(Secret::new).map(TokenHash::of);
        if (!stored.distro().equals(server.distro().id())) {
            return new ServerTarget(server, service, options, KeyPlacement.ofAnother(stored));
        } else if (own.isPresent() && own.equals(stored.token().map(TokenHash::of))) {
            return this;
        }
        var files = new TreeMap<Path, byte[]>();
        var remarks = new ArrayList<String>();
        RancherService coming = service;
        SequencedMap<Path, byte[]> config = configFiles(stored);
        if (!config.isEmpty() && service.lacksConfigFile() && Files.isWritable(Trees.nearest(service.configFile()))) {
            if (service.withConfig(config).otherDataDir().isPresent()) {
                String line = "data-dir: "
                        + Json.compact(TextNode.valueOf(server.data().path().toString())) + "\n";
                config.put(Path.of(service.configFile() + ".d", DATA_DIR_DROP_IN), line.getBytes(UTF_8));
            }
            coming = service.withConfig(config);
            files.putAll(config);
            remarks.add(
                    "The config is that of the node which took the snapshot. If it names addresses that this machine lacks, write a config of your own first; `download --keys` unpacks the old one.");
        } else if (!config.isEmpty()) {
            remarks.add("The config that was stored with the snapshot is not used, since " + service.configFile()
                    + " is there already or cannot be written. `download --keys` unpacks it.");
        }
        KeyPlacement.fill(files, coming.tokenFile(), stored.file(KeyBundle.TOKEN));
        KeyPlacement.fill(files, coming.encryptionConfig(), stored.file(KeyBundle.ENCRYPTION_CONFIG));
        return new ServerTarget(server, coming, options, new KeyPlacement(files, stored.token(), remarks));
    }

    /** In the order in which the server reads them. */
    private SequencedMap<Path, byte[]> configFiles(KeyBundle stored) {
        var files = new LinkedHashMap<Path, byte[]>();
        Path main = service.configFile();
        stored.file(KeyBundle.CONFIG).ifPresent(content -> files.put(main, content));
        stored.below(KeyBundle.DROP_INS).forEach((name, content) -> files.put(Path.of(main + ".d", name), content));
        return files;
    }

    @Override
    public boolean needsToken() {
        return true;
    }

    /** The service starts with its own token again, whichever the reset was given, so both must fit. */
    @Override
    public List<Setting> tokens(Optional<Setting> given) {
        List<Setting> named =
                Stream.concat(given.stream(), configuredToken().stream()).toList();
        Path file = server.data().tokenFile();
        return named.isEmpty()
                ? SmallFiles.text(file).map(text -> new Setting(text, file.toString())).stream()
                        .toList()
                : named;
    }

    @Override
    public Optional<Setting> agentToken() {
        return service.agentToken(keys::read);
    }

    /** Of a cluster's members, those that are not this server. */
    public List<Member> othersAmong(List<Member> members) {
        List<String> ownUrls = Text.commaSeparated(server.data()
                .etcdSettingIfReadable("initial-advertise-peer-urls")
                .map(Setting::value)
                .orElse(""));
        return members.stream()
                .filter(member -> !server.data().memberName().equals(Optional.of(member.name())))
                .filter(member -> member.peerUrls().stream().noneMatch(ownUrls::contains))
                .toList();
    }

    public Optional<Setting> configuredToken() {
        return service.token(keys::read);
    }

    @Override
    public SecretKeys secretKeys() {
        return service.encryptionConfig()
                .<SecretKeys>map(SecretKeys.InFile::new)
                .orElseGet(() -> service.encryptsSecrets()
                        ? new SecretKeys.InSnapshot()
                        : new SecretKeys.None("this server's config, which lacks secrets-encryption: true"));
    }
}
