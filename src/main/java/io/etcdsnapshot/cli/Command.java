package io.etcdsnapshot.cli;

import io.etcdsnapshot.cli.option.Manual;

/** One subcommand. */
public interface Command {
    Manual manual();

    ExitCode run(Invocation call);
}
