package io.etcdsnapshot.distribution;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.os.Program;
import io.etcdsnapshot.os.Trees;
import io.etcdsnapshot.snapshot.DatastoreKind;
import io.etcdsnapshot.text.GoValues;
import io.etcdsnapshot.text.Setting;
import io.etcdsnapshot.text.Yaml;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** How a k3s or RKE2 service is started. Its flags count for more than its config file, and that for more than variables. */
public final class RancherService {
    private static final Map<String, String> SHORT =
            Map.of("server", "s", "token", "t", "data-dir", "d", "config", "c");

    private final RancherServer server;
    private final UnitFile unit;
    private final String origin;
    private final Path configFile;
    private final ServerConfig config;

    /** Whether {@link #config} is that of {@link #configFile}, and not of a file that only we were given. */
    private final boolean hasConfigFile;

    /** The origin is the unit's name. */
    RancherService(RancherServer server, UnitFile unit, String origin) {
        this(server, unit, origin, Optional.empty());
    }

    private RancherService(RancherServer server, UnitFile unit, String origin, Optional<ServerConfig> coming) {
        this.server = server;
        this.unit = unit;
        this.origin = origin;
        if (!unit.command().isEmpty() && !unit.command().contains("server")) {
            throw Failure.of(
                    origin + " does not run `" + server.distro() + " server`, so its flags cannot be told",
                    "name the right unit with --service");
        }
        Optional<Path> named = variable("CONFIG_FILE")
                .or(() -> flags("config").reversed().stream().findFirst())
                .map(file -> server.host().absolute(file.value()));
        this.configFile = named.or(() -> server.config().main().filter(_ -> !server.hasConfigOfOurs()))
                .orElse(distro().defaultConfig(server.host()));
        // What was read as the command began may have been a pipe, or may have been put in place since.
        ServerConfig own = coming.orElseGet(() -> server.config().main().equals(Optional.of(configFile))
                        && !server.config().files().isEmpty()
                ? server.config()
                : ServerConfig.load(configFile));
        this.hasConfigFile = coming.isPresent() || !own.files().isEmpty();
        this.config = hasConfigFile || named.isPresent() ? own : server.config();
    }

    RancherService reread() {
        return new RancherService(server, unit, origin);
    }

    /** As it will be once it has these config files. */
    RancherService withConfig(SequencedMap<Path, byte[]> files) {
        List<Yaml> documents = files.entrySet().stream()
                .map(file -> Yaml.of(file.getKey(), file.getValue()))
                .toList();
        return new RancherService(server, unit, origin, Optional.of(ServerConfig.of(documents)));
    }

    /** Where the service looks for its config. */
    Path configFile() {
        return configFile;
    }

    boolean lacksConfigFile() {
        return !hasConfigFile;
    }

    /** What ends its etcd. RKE2's is a pod, which outlives the service. */
    public String stopCommand() {
        return distro() == Distro.RKE2 ? "rke2-killall.sh" : "systemctl stop " + origin.replaceFirst("\\.service$", "");
    }

    /** Where other servers join it, unless it is told otherwise. */
    public int supervisorPort() {
        return distro() == Distro.RKE2 ? 9345 : 6443;
    }

    private Distro distro() {
        return server.distro();
    }

    /** Whether the service's own flags are known. */
    public boolean hasUnit() {
        return !unit.command().isEmpty();
    }

    /** The server that it joins. */
    public Optional<Setting> joinUrl() {
        return value("server", "URL");
    }

    /** The token that it is given. Without one, it goes by its data directory. */
    Optional<Setting> token(Function<Path, byte[]> read) {
        return secret("token", "TOKEN", read);
    }

    /** The one with which agents join, if that is not the server's. */
    Optional<Setting> agentToken(Function<Path, byte[]> read) {
        return secret("agent-token", "AGENT_TOKEN", read);
    }

    private Optional<Setting> secret(String key, String variable, Function<Path, byte[]> read) {
        return fileOf(key, variable)
                .map(file -> new Setting(new String(read.apply(file), UTF_8).strip(), file.toString()))
                .or(() -> value(key, variable));
    }

    Optional<Path> tokenFile() {
        return fileOf("token", "TOKEN");
    }

    private Optional<Path> fileOf(String key, String variable) {
        return value(key + "-file", variable + "_FILE")
                .map(file -> server.host().absolute(file.value()));
    }

    /** The data directory that it is given, if that is not the one that we have looked at. */
    Optional<Setting> otherDataDir() {
        return value("data-dir", "DATA_DIR")
                .filter(data -> !Trees.real(server.host().expanded(data.value()))
                        .equals(Trees.real(server.data().path())));
    }

    boolean encryptsSecrets() {
        return distro() == Distro.RKE2 || isOn("secrets-encryption");
    }

    private boolean isOn(String key) {
        return values(key).reversed().stream()
                .findFirst()
                .flatMap(on -> GoValues.bool(on.value()))
                .orElse(false);
    }

    Optional<Setting> externalDatastore() {
        return value("datastore-endpoint", "DATASTORE_ENDPOINT");
    }

    boolean disablesEtcd() {
        return isOn("disable-etcd");
    }

    /** The datastore that its settings ask for, with the one that does. Empty if they leave that to what it finds on its disk. */
    Optional<DatastoreChoice> configuredDatastore() {
        Optional<Setting> init = value("cluster-init", "CLUSTER_INIT");
        if (distro() == Distro.RKE2) {
            return Optional.of(new DatastoreChoice(DatastoreKind.ETCD, "RKE2 has no other"));
        } else if (joinUrl().isPresent()) {
            return Optional.of(new DatastoreChoice(
                    DatastoreKind.ETCD,
                    "this server is set to join another (" + joinUrl().get().origin() + ")"));
        }
        return init.flatMap(setting -> GoValues.bool(setting.value())
                .map(on -> new DatastoreChoice(
                        on ? DatastoreKind.ETCD : DatastoreKind.SQLITE,
                        "cluster-init is " + on + " (" + setting.origin() + ")")));
    }

    /** Refuses a server whose reset would fail, or never end. */
    public void requireEmbeddedEtcd() {
        Optional<Setting> external = externalDatastore();
        if (external.isPresent()) {
            throw Failure.of(
                    "this server uses an external datastore (datastore-endpoint, "
                            + external.get().origin() + ")",
                    "restore that with its own tools, or take the setting out to move to SQLite or embedded etcd");
        } else if (disablesEtcd()) {
            throw Failure.of("this server runs no etcd (disable-etcd)", "run this command on a server that does");
        }
    }

    /** A file of the operator's own, which takes the place of the server's keys. */
    Optional<Path> encryptionConfig() {
        return passedOn("kube-apiserver-arg", "encryption-provider-config")
                .map(server.data().server()::resolve);
    }

    /** Refuses unless the server keeps all of etcd's data in the directory that we have looked at. */
    void requireUsualPlaces() {
        Optional<Setting> other = otherDataDir();
        if (other.isPresent()) {
            throw Failure.usage(
                    "the server's data directory is " + other.get().value() + " ("
                            + other.get().origin() + "), not " + server.data().path(),
                    "give that as --data-dir");
        }
        for (String flag : List.of("data-dir", "wal-dir")) {
            if (passedOn("etcd-arg", flag).isPresent()) {
                throw Failure.of(
                        "etcd-arg sets " + flag + ", and the server's reset would leave the data there as it is",
                        "take that out of the server's settings for the restore");
            }
        }
    }

    /** The service's own command, told to reset. Without its flags, the reset could record another peer URL. */
    public Program reset(Path snapshot, Optional<Secret> token) {
        var words = new ArrayList<>(hasUnit() ? unit.command() : List.of(distro().id(), "server"));
        words.set(0, program(words.getFirst()).toString());
        words.addAll(RancherServer.resetFlags(snapshot));
        // The server refuses two spellings of one flag.
        boolean isShort = words.stream().anyMatch(word -> word.matches("--?s(=.*)?"));
        joinUrl().ifPresent(_ -> words.add(isShort ? "-s=" : "--server="));
        server.placeFlags(!server.hasConfigOfOurs() || !hasConfigFile).stream()
                .filter(flag -> flags(flag.substring(2, flag.indexOf('='))).isEmpty())
                .forEach(words::add);
        var environment = new HashMap<>(server.host().environment());
        if (hasUnit()) {
            // The service never sees these, and a token or a join URL among them would fail the reset.
            environment.keySet().removeIf(name -> name.startsWith(distro().name() + "_"));
        }
        environment.putAll(unit.environment());
        // The reset reads neither `token-file` nor the token in its data directory. Any user can read a command line.
        token.ifPresent(given -> environment.put(distro().name() + "_TOKEN", given.reveal()));
        return new Program(List.copyOf(words), Map.copyOf(environment));
    }

    private Path program(String name) {
        return (name.contains("/")
                        ? Optional.of(Path.of(name)).filter(Files::isExecutable)
                        : Program.find(name, server.host()))
                .orElseThrow(() -> Failure.of(
                        "there is no program " + name + " to do the reset",
                        "install " + distro() + " first, without starting it"));
    }

    private Optional<String> passedOn(String key, String flag) {
        return RancherServer.passedOn(values(key), flag);
    }

    private Optional<Setting> value(String key, String variable) {
        return values(key).reversed().stream()
                .findFirst()
                .or(() -> variable(variable))
                .filter(setting -> !setting.value().isEmpty());
    }

    private List<Setting> values(String key) {
        return Stream.concat(config.all(key).stream(), flags(key).stream()).toList();
    }

    private Optional<Setting> variable(String suffix) {
        String name = distro().name() + "_" + suffix;
        return Optional.ofNullable(unit.environment().get(name))
                .map(value -> new Setting(value, name + " of " + origin))
                .or(() -> hasUnit()
                        ? Optional.empty()
                        : server.host().variable(name).map(value -> new Setting(value, "$" + name)));
    }

    /** A flag with no value after it is a switch that is on. */
    private List<Setting> flags(String key) {
        var found = new ArrayList<Setting>();
        List<String> words = unit.command();
        for (int i = 1; i < words.size(); i++) {
            String[] parts = words.get(i).replaceFirst("^--?", "").split("=", 2);
            if (words.get(i).startsWith("-") && (parts[0].equals(key) || parts[0].equals(SHORT.get(key)))) {
                boolean takesNext = i + 1 < words.size()
                        && (key.endsWith("-arg") || !words.get(i + 1).startsWith("-"));
                found.add(new Setting(
                        parts.length == 2 ? parts[1] : takesNext ? words.get(i + 1) : "true",
                        "--" + key + " of " + origin));
            }
        }
        return found;
    }
}
