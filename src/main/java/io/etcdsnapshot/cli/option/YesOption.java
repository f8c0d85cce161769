package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.cli.output.OutputFormat;
import io.etcdsnapshot.config.InFile;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import picocli.CommandLine.Option;

/** For the commands that show a plan and ask. */
public final class YesOption {
    @Option(names = "--yes", description = "Do not ask. Off a terminal, nothing is changed without it.")
    @Source(file = InFile.NEVER)
    private boolean yes;

    public boolean isOn() {
        return yes;
    }

    /**
     * Returns only if the operator agrees.
     *
     * @param plan its lines, for when it has not been printed to the terminal
     */
    public void require(Supplier<String> plan, OutputFormat format, Console console) {
        if (yes) {
            return;
        }
        boolean seen = format == OutputFormat.TABLE && Console.isStdoutATerminal();
        String answer = console.ask((seen ? "" : plan.get()) + "\nType yes to go on: ")
                .orElseThrow(() -> Failure.usage(
                        "there is no terminal to ask on, so nothing was changed",
                        "add --yes to go on, or --dry-run to see only the plan"));
        if (!Set.of("y", "yes").contains(answer.toLowerCase(Locale.ROOT))) {
            throw Failure.of("the answer was not yes, so nothing was changed");
        }
    }
}
