package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.config.InFile;
import picocli.CommandLine.Option;

/** For the commands that can read what a bucket still holds of deleted copies. */
public final class DeletedOption {
    @Option(
            names = "--deleted",
            description =
                    "Also see the copies that a delete marker or an overwrite hides, in a bucket that keeps versions.")
    @Source(file = InFile.NEVER)
    private boolean on;

    public boolean isOn() {
        return on;
    }
}
