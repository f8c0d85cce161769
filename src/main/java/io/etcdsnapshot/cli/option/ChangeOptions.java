package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.inspect.Comparison;
import picocli.CommandLine.Option;

/** For the commands that show changes. */
public final class ChangeOptions {
    @Option(
            names = "--full",
            description =
                    "Also count status and bookkeeping fields, and in a diff Leases, Events and the API server's own keys.")
    @Source(file = InFile.NEVER)
    private boolean full;

    @Option(names = "--patch", description = "Print the lines of every changed object, as a unified diff.")
    @Source(file = InFile.NEVER)
    private boolean patch;

    public Comparison comparison() {
        return new Comparison(full);
    }

    public boolean showsLines() {
        return patch;
    }
}
