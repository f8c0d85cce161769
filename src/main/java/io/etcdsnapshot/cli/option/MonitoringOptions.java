package io.etcdsnapshot.cli.option;

import static java.util.function.Predicate.not;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Secret;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Setting;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Option;

/** What the four commands that timers run have in common. */
public final class MonitoringOptions {
    public static final String SCHEDULED = "scheduled";

    private static final String FLAGS_VARIABLE = "ETCD_SNAPSHOT_ARGS";
    private static final String PING_URL = "ping-url";
    private static final String PING_VARIABLE = "ETCD_SNAPSHOT_PING_URL";

    @Option(
            names = "--" + SCHEDULED,
            description = "Run as the timers do, and report to the config's metrics-dir and COMMAND-ping-url.")
    @Source(file = InFile.NEVER)
    private boolean scheduled;

    /** As a key it would be shared by all four, and the ping of a check would hide a save that never ran. */
    @Option(
            names = "--" + PING_URL,
            paramLabel = "URL",
            description =
                    "Request URL/start, and at the end URL, or URL/fail unless the exit code is 0. {START|OK|FAIL} in the URL places those three words instead.")
    @Source(file = InFile.NEVER, variables = PING_VARIABLE)
    @SuppressWarnings("unused") // It is read before the config, which may be the trouble.
    private Optional<Secret> pingUrl = Optional.empty();

    @Option(
            names = "--metrics-dir",
            paramLabel = "DIR",
            description =
                    "Write the metrics to etcd-snapshot-COMMAND.prom here. As a config key, it applies only with --scheduled.")
    private Optional<Path> metricsDir = Optional.empty();

    /** The URL of the flag, or else of the variable. */
    public static Optional<Secret> pingUrl(Map<String, String> flags, Host host) {
        return Optional.ofNullable(flags.get(PING_URL))
                .or(() -> host.variable(PING_VARIABLE))
                .filter(not(String::isEmpty))
                .map(Secret::new);
    }

    /** That of a key such as {@code save-ping-url}. It is read ahead of the other keys, whose mistakes are to be reported to it. */
    public static Optional<Secret> scheduledPingUrl(String command, Options options) {
        return options.setting(options.named("--" + command + "-" + PING_URL))
                .filter(url -> url.onCommandLine()
                        || options.setting(options.named("--" + SCHEDULED))
                                .filter(on -> Boolean.parseBoolean(on.value()))
                                .isPresent())
                .map(Setting::value)
                .filter(not(String::isEmpty))
                .map(Secret::new);
    }

    /** Whether the timers' environment has flags for them, which they would not get. Those may be all that encrypts a copy, or keeps it. */
    public static boolean hasUnreadFlags(Host host) {
        return host.variable(FLAGS_VARIABLE)
                .filter(flags -> !flags.matches("\\s*(--" + SCHEDULED + ")?\\s*"))
                .isPresent();
    }

    /** The flags are not repeated, since they may hold a secret. */
    public Optional<Failure> unreadFlags(Host host) {
        return scheduled && hasUnreadFlags(host)
                ? Optional.of(Failure.of(
                        FLAGS_VARIABLE
                                + " is set, and is no longer read, so the timer's saves go only to this node's disk, and prune nothing",
                        "write its flags as keys in /etc/etcd-snapshot/config.yaml, but --name, --store and --prune=false into the services with"
                                + " `systemctl edit`, and take it out of /etc/default/etcd-snapshot"))
                : Optional.empty();
    }

    public boolean isScheduled() {
        return scheduled;
    }

    /**
     * The config's directory is for the timers alone, so that no run by hand takes the place of their result.
     *
     * @param named the value of {@code --metrics-file}, which comes first as a flag and last as a key
     */
    public Optional<Path> metricsFile(String command, Optional<Path> named, Options options) {
        if (options.isOnCommandLine("--metrics-file")) {
            return named;
        }
        return metricsDir
                .filter(_ -> scheduled || options.isOnCommandLine("--metrics-dir"))
                .map(directory -> directory.resolve("etcd-snapshot-" + command + ".prom"))
                .or(() -> named);
    }
}
