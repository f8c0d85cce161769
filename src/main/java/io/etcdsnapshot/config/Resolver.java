package io.etcdsnapshot.config;

import io.etcdsnapshot.distribution.Distro;
import io.etcdsnapshot.distribution.ServerConfig;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Setting;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds each value and its origin: on the command line, else in the config file, else in the environment. */
public final class Resolver {
    /**
     * The ways to set one value.
     *
     * @param names without dashes, the main one first
     * @param isList whether it takes every value that it is given, and not only the last
     */
    public record Key(List<String> names, InFile file, List<String> variables, boolean isList) {}

    private final Map<String, String> flags;
    private final Distro distro;
    private final ServerConfig config;
    private final Host host;

    /** @param flags by their main name */
    public Resolver(Map<String, String> flags, Distro distro, ServerConfig config, Host host) {
        this.flags = flags;
        this.distro = distro;
        this.config = config;
        this.host = host;
    }

    /** Empty if the value is left at its default. */
    public Optional<Setting> find(Key key) {
        return Optional.ofNullable(flags.get(key.names().getFirst()))
                .map(Setting::ofFlag)
                .or(() -> inFile(key))
                .or(() -> inEnvironment(key));
    }

    private Optional<Setting> inFile(Key key) {
        boolean read = key.file() == InFile.ALWAYS || (key.file() == InFile.ON_PLAIN_ETCD && distro == Distro.ETCD);
        if (!read) {
            return Optional.empty();
        }
        return key.isList() ? config.list(key.names().getFirst()) : config.last(key.names());
    }

    private Optional<Setting> inEnvironment(Key key) {
        return key.variables().stream()
                .filter(this::applies)
                .flatMap(name -> host.variable(name).map(value -> new Setting(value, "$" + name)).stream())
                .findFirst();
    }

    /** A variable of k3s, RKE2 or etcdctl counts only where that program is the one in use. */
    private boolean applies(String variable) {
        return switch (variable.substring(0, variable.indexOf('_'))) {
            case "K3S" -> distro == Distro.K3S;
            case "RKE2" -> distro == Distro.RKE2;
            case "ETCDCTL" -> distro == Distro.ETCD;
            default -> true;
        };
    }
}
