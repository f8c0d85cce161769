package io.etcdsnapshot.cli;

import io.etcdsnapshot.cli.command.Subcommand;
import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.cli.manual.Manual;
import io.etcdsnapshot.cli.option.SettingsReader;
import io.etcdsnapshot.cli.option.SharedOptions;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Setting;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;

/** What a command line asks for. */
sealed interface Request {
    record ShowVersion() implements Request {}

    record ShowOverview() implements Request {}

    /** Only the {@code whole} page explains the shared options. */
    record ShowHelp(Manual.Page page, boolean whole) implements Request {}

    /**
     * The shell asks what could come next.
     *
     * @param wantsStore whether that is the value of {@code --store}, and not an operand
     * @param words those so far
     */
    record Complete(boolean wantsStore, List<String> words) implements Request {}

    /**
     * A command to run.
     *
     * @param flags the text of each, by its main name
     */
    record Run(
            Subcommand command,
            CommandSpec spec,
            SharedOptions shared,
            Map<String, String> flags,
            List<String> operands)
            implements Request {
        /** The operands that it has no place for. */
        List<String> strays() {
            return spec.positionalParameters().getFirst().userObject() == null ? operands : List.of();
        }

        /** The values of {@code --store}, for whoever needs them before the options are filled. */
        List<String> storeFlags() {
            String given = flags.getOrDefault("store", "");
            return given.isEmpty() ? List.of() : List.of(given.split(Setting.SEPARATOR, -1));
        }

        SettingsReader settingsReader(Map<String, String> inForce, Host host, Console console) {
            return new SettingsReader(
                    shared, OptionInfo.allOf(spec), command.concerns(), command.restrictions(), inForce, host, console);
        }
    }
}
