package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import java.util.Optional;
import picocli.CommandLine.Option;

/** For the commands that must choose among the clusters that share a store. */
public final class ClusterOption {
    @Option(
            names = "--cluster",
            paramLabel = "ID",
            description =
                    "Consider only this cluster's snapshots. `list --wide` shows the ids, and the start of one will do.")
    @Source(file = InFile.NEVER)
    private Optional<String> id = Optional.empty();

    public Optional<String> id() {
        return id;
    }
}
