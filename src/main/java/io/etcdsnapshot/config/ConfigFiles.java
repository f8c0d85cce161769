package io.etcdsnapshot.config;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.ServerConfig;
import io.etcdsnapshot.os.Host;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Chooses the config file, and reads it with its drop-ins. */
public final class ConfigFiles {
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

    /** The config that applies. As for a server, the variable beats the flag, and its file may be missing. */
    public static ServerConfig of(Distro distro, Optional<ServerConfig> named, Host host) {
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
