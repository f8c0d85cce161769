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
    /** Reads the file that {@code --config} names, which has to be there. */
    public static ServerConfig named(Path file) {
        if (Files.notExists(file) || Files.isDirectory(file)) {
            throw Failure.usage(
                    "the config file " + file + (Files.isDirectory(file) ? " is a directory" : " does not exist"),
                    "correct --config");
        }
        return ServerConfig.load(file);
    }

    /** The config that applies. As for a server, the variable beats the flag. */
    public static ServerConfig of(Distro distro, Optional<ServerConfig> named, Host host) {
        Optional<String> variable =
                distro.isRancher() ? host.variable(distro.name() + "_CONFIG_FILE") : Optional.empty();
        return variable.map(path -> ServerConfig.load(host.absolute(path)))
                .or(() -> named)
                .orElseGet(() -> ServerConfig.load(distro.defaultConfig(host)));
    }

    private ConfigFiles() {}
}
