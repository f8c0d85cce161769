package io.etcdsnapshot.cli;

import io.etcdsnapshot.cli.manual.Manual;
import io.etcdsnapshot.cli.option.SharedOptions;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;

/** What a command line asks for. */
sealed interface Request {
    record ShowVersion() implements Request {}

    record ShowOverview() implements Request {}

    record ShowHelp(Manual.Page page) implements Request {}

    /**
     * A command to run.
     *
     * @param flags the text of each, by its main name
     * @param strays the operands that it has no place for
     */
    record Run(
            Subcommand command, CommandSpec spec, SharedOptions shared, Map<String, String> flags, List<String> strays)
            implements Request {}
}
