package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The config's key of this name is that of {@code status}, whose file no other command may replace. */
public final class MetricsFileOption {
    public static final String DESCRIPTION = "Also write the result here, for node_exporter's textfile collector.";

    @Option(names = "--metrics-file", paramLabel = "FILE", description = DESCRIPTION)
    @Source(file = InFile.NEVER)
    private Optional<Path> file = Optional.empty();

    public Optional<Path> file() {
        return file;
    }
}
