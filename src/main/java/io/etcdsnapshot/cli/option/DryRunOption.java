package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import picocli.CommandLine.Option;

/** For the commands that change something. */
public final class DryRunOption {
    @Option(names = "--dry-run", description = "Show what would be done, and change nothing.")
    @Source(file = InFile.NEVER)
    private boolean on;

    public boolean isOn() {
        return on;
    }
}
