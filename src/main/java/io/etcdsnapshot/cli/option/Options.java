package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.DistroDetection;
import io.etcdsnapshot.distribution.KubeadmManifest;
import io.etcdsnapshot.distribution.ServerConfig;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.GoValues;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The value of each flag: from the command line, else the config file, else the environment, else its default. */
public final class Options {
    private final Map<Flag, String> commandLine;
    private final Host host;
    private final Optional<Distro> found;
    private final ServerConfig config;

    private Options(Map<Flag, String> commandLine, Host host, Optional<Distro> found, ServerConfig config) {
        this.commandLine = commandLine;
        this.host = host;
        this.found = found;
        this.config = config;
    }

    /** The distribution decides which config file and variables apply, so an explicit file is read first for clues. */
    public static Options resolve(Map<Flag, String> commandLine, Host host) {
        Optional<Path> explicit = Optional.ofNullable(commandLine.get(Flag.CONFIG))
                .filter(path -> !path.isEmpty())
                .map(host::absolute);
        var clues = new Options(
                commandLine, host, Optional.empty(), explicit.map(Options::load).orElseGet(ServerConfig::empty));
        Optional<Distro> found = clues.choice(Flag.DISTRO)
                .flatMap(Distro::byId)
                .or(() -> DistroDetection.detect(
                        host, clues.value(Flag.DATA_DIR).map(host::expanded), explicit, clues.kubeadmManifest()));

        Distro distro = found.orElse(Distro.ETCD);
        // As for a server, the variable beats the flag.
        ServerConfig config = Flag.CONFIG
                .variable(distro)
                .flatMap(host::variable)
                .map(path -> ServerConfig.load(host.absolute(path)))
                .orElseGet(() -> explicit.isPresent() ? clues.config : ServerConfig.load(distro.defaultConfig(host)));
        return new Options(commandLine, host, found, config);
    }

    private static ServerConfig load(Path file) {
        if (Files.notExists(file) || Files.isDirectory(file)) {
            throw Failure.usage(
                    "the config file " + file + (Files.isDirectory(file) ? " is a directory" : " does not exist"),
                    "correct --config");
        }
        return ServerConfig.load(file);
    }

    /** Plain etcd, if nothing else was named or found. */
    public Distro distro() {
        return found.orElse(Distro.ETCD);
    }

    public boolean isDistroKnown() {
        return found.isPresent();
    }

    public ServerConfig config() {
        return config;
    }

    public Path kubeadmManifest() {
        return path(Flag.ETCD_MANIFEST).orElse(host.system(KubeadmManifest.DEFAULT_PATH));
    }

    /** The value and its origin, unless the flag is left at its default. */
    public Optional<Setting> setting(Flag flag) {
        return onCommandLine(flag)
                .map(value -> new Setting(value, Setting.COMMAND_LINE))
                .or(() -> flag.isConfigKeyOn(distro()) ? config.last(flag.names()) : Optional.empty())
                .or(() -> flag.variable(distro())
                        .flatMap(name -> host.variable(name).map(value -> new Setting(value, "$" + name))));
    }

    public Optional<String> onCommandLine(Flag flag) {
        return Optional.ofNullable(commandLine.get(flag));
    }

    /** A value that was set and is not empty. */
    public Optional<String> value(Flag flag) {
        return setting(flag).map(Setting::value).filter(value -> !value.isEmpty());
    }

    public String text(Flag flag) {
        return setting(flag).map(Setting::value).orElse(flag.byDefault());
    }

    public Optional<Path> path(Flag flag) {
        return value(flag).map(host::absolute);
    }

    public boolean isOn(Flag flag) {
        return parsed(flag, GoValues::bool, "true or false").orElse(false);
    }

    public Optional<Integer> count(Flag flag) {
        return parsed(
                flag,
                text -> GoValues.integer(text).map(number -> Math.clamp(number, Integer.MIN_VALUE, Integer.MAX_VALUE)),
                "a whole number");
    }

    public Duration duration(Flag flag) {
        return parsed(flag, GoValues::duration, "a duration with a unit, such as 90s, 5m or 1h30m")
                .or(() -> GoValues.duration(flag.byDefault()))
                .orElseThrow();
    }

    /** One of the flag's choices, in the table's spelling. */
    public Optional<String> choice(Flag flag) {
        return value(flag)
                .flatMap(_ -> parsed(
                        flag,
                        text -> flag.choices().stream()
                                .filter(text::equalsIgnoreCase)
                                .findFirst(),
                        "one of " + String.join(", ", flag.choices())));
    }

    /** Empty if the flag is not set. A value that does not parse is refused, with its origin. */
    public <T> Optional<T> parsed(Flag flag, Function<String, Optional<T>> parser, String expected) {
        return setting(flag)
                .map(setting -> parser.apply(setting.value())
                        .orElseThrow(() -> Failure.usage(
                                "invalid value \"" + shown(flag, setting.value()) + "\" for " + flag.spelling() + " ("
                                        + setting.origin() + ")",
                                "it takes " + expected)));
    }

    /** A value with its secret part masked. */
    public static String shown(Flag flag, String value) {
        if (flag.isSecret()) {
            return value.isEmpty() ? value : Secret.MASK;
        }
        return switch (flag) {
            case USER -> value.replaceFirst("(?s):.*", ":" + Secret.MASK);
            case S3_PROXY, S3_ENDPOINT, ENDPOINTS, ETCD_SERVER ->
                value.replaceFirst("(?s)^(\\w+://)?.*@", "$1" + Secret.MASK + "@");
            default -> value;
        };
    }

    public List<Secret> secrets() {
        return Stream.of(Flag.values())
                .filter(Flag::isSecret)
                .flatMap(flag -> value(flag).stream())
                .map(Secret::new)
                .toList();
    }
}
