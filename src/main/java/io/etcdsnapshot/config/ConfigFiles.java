package io.etcdsnapshot.config;

import io.etcdsnapshot.base.Attempt;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Reporter;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.ServerConfig;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.os.Trees;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Chooses the config files, and reads each with its drop-ins. */
public final class ConfigFiles {
    /**
     * The files that apply.
     *
     * @param server the distribution's, or the one that was named in its place
     * @param own our own, if that is read too
     * @param all both together
     */
    public record Layers(ServerConfig server, ServerConfig own, ServerConfig all) {}

    /** Our own file lies above a server's. Elsewhere a file that is named replaces it, but for its stores. */
    public static Layers of(Distro distro, Optional<ServerConfig> named, Host host, Reporter reporter) {
        ServerConfig server = ofServer(distro, named, host);
        Path ours = Distro.ownConfig(host);
        if (server.main().map(Trees::real).equals(Optional.of(Trees.real(ours)))) {
            return new Layers(server, server, server);
        } else if (distro.isRancher()) {
            ServerConfig own = ServerConfig.load(ours);
            return new Layers(server, own, server.under(own));
        }
        Attempt<ServerConfig> stores = Attempt.of(() -> ServerConfig.load(ours).onlyStores());
        stores.failure()
                .ifPresent(cause ->
                        reporter.warn("Going on without any stores of our own config file: " + cause.sentence()));
        return new Layers(
                server,
                ServerConfig.empty(),
                stores.value().map(own -> own.under(server)).orElse(server));
    }

    /** Reads the file that {@code --config} names. Rancher writes only drop-ins, so those are enough. */
    public static ServerConfig named(Path file) {
        if (Files.isDirectory(file)) {
            throw Failure.usage("the config file " + file + " is a directory", "correct --config");
        }
        ServerConfig config = ServerConfig.load(file);
        if (config.files().isEmpty()) {
            throw Failure.usage("the config file " + file + " does not exist", "correct --config");
        }
        return config;
    }

    /** As for a server, the variable beats the flag, and its file may be missing. */
    private static ServerConfig ofServer(Distro distro, Optional<ServerConfig> named, Host host) {
        String variable = distro.name() + "_CONFIG_FILE";
        Optional<Path> file =
                host.variable(variable).filter(_ -> distro.isRancher()).map(host::absolute);
        if (file.isEmpty()) {
            return named.orElseGet(() -> ServerConfig.load(distro.defaultConfig(host)));
        }
        ServerConfig config = ServerConfig.load(file.get());
        return config.files().isEmpty()
                ? named.orElseGet(ServerConfig::empty).insteadOf(new ServerConfig.Missing(file.get(), "$" + variable))
                : config;
    }

    private ConfigFiles() {}
}
