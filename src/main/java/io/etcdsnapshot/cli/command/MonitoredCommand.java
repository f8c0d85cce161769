package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.cli.option.MonitoringOptions;
import io.etcdsnapshot.cli.output.MetricsFile;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Mixin;

/** A command that a timer runs, and of which the operator's monitoring hears through pings and metrics. */
public abstract class MonitoredCommand implements Subcommand {
    static final String SCHEDULED_SERIES = "scheduled";

    @Mixin
    final MonitoringOptions monitoring = new MonitoringOptions();

    /** The flags that {@code --scheduled} stands for, by their main name. */
    public Map<String, String> scheduledFlags() {
        return Map.of();
    }

    /** @param named the value of {@code --metrics-file} */
    final MetricsFile metrics(Optional<Path> named, Invocation call) {
        return new MetricsFile(
                monitoring
                        .metricsFile(name(), named, call.options())
                        .map(file -> call.settings().node().requireOutsideEtcd("--metrics-file", file)),
                call.shared().snapshot().narrowing(call.options()),
                call.host().clock(),
                call.console());
    }
}
