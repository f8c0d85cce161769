package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.inspect.Comparison;
import picocli.CommandLine.Option;

/** For the commands that compare objects. */
public final class FullOption {
    @Option(
            names = "--full",
            description =
                    "Also count status and bookkeeping fields, and in a diff Leases, Events and the API server's own keys.")
    @Source(file = InFile.NEVER)
    private boolean on;

    public Comparison comparison() {
        return new Comparison(on);
    }
}
