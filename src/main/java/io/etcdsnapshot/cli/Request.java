package io.etcdsnapshot.cli;

import io.etcdsnapshot.cli.manual.Manual;
import picocli.CommandLine.Model.CommandSpec;

/** What a command line asks for. */
sealed interface Request {
    record ShowVersion() implements Request {}

    record ShowOverview() implements Request {}

    record ShowHelp(Manual.Page page) implements Request {}

    /** A command to run. {@code strays} says that there are operands which it has no place for. */
    record Run(Subcommand command, CommandSpec spec, CommandTree tree, boolean strays) implements Request {}
}
