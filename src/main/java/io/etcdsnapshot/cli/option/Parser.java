package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.support.Failure;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Binds flags to a command with picocli. Its model is built in code, since reading annotations costs start-up time. */
public final class Parser {
    /** The value of each flag that was given. Where one is repeated, under any spelling, the last wins. */
    public static Map<Flag, String> parse(Manual command, GoSyntax.Line line) {
        List<Flag> accepted = command.flags();
        List<Flag> used =
                line.flags().stream().map(GoSyntax.Given::flag).distinct().toList();
        for (Flag flag : used) {
            if (!accepted.contains(flag)) {
                throw Failure.usage(command.name() + " has no " + flag.spelling() + "; see `etcd-snapshot "
                        + command.name() + " --help`");
            }
        }
        var values = new EnumMap<Flag, String>(Flag.class);
        if (!used.isEmpty()) {
            String[] arguments = line.flags().stream()
                    .map(given -> given.flag().spelling() + "=" + given.value())
                    .toArray(String[]::new);
            for (OptionSpec option :
                    new CommandLine(spec(used)).parseArgs(arguments).matchedOptions()) {
                values.put((Flag) option.userObject(), String.valueOf(option.<Object>getValue()));
            }
        }
        return values;
    }

    /** The option list of a help page. */
    public static String describe(List<Flag> flags) {
        CommandSpec spec = spec(flags);
        spec.usageMessage().width(100).longOptionsMaxWidth(30).sortOptions(false);
        spec.parser().separator(" ");
        return new CommandLine.Help(spec, CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF)).optionList();
    }

    private static CommandSpec spec(List<Flag> flags) {
        CommandSpec spec = CommandSpec.create().interpolateVariables(false);
        spec.parser()
                .overwrittenOptionsAllowed(true)
                .expandAtFiles(false)
                .posixClusteredShortOptionsAllowed(false)
                .allowOptionsAsOptionParameters(true)
                .endOfOptionsDelimiter("\0");
        for (Flag flag : flags) {
            // A second long name would make the help twice as wide.
            List<String> aliases = flag.spellings().stream()
                    .skip(1)
                    .filter(name -> name.startsWith("--"))
                    .toList();
            var option = OptionSpec.builder(flag.spellings().stream()
                            .filter(name -> !aliases.contains(name))
                            .toArray(String[]::new))
                    .userObject(flag)
                    .type(flag.isSwitch() ? boolean.class : String.class)
                    .paramLabel(flag.label())
                    .description(flag.description()
                            + (aliases.isEmpty() || flag.group() == Flag.Group.S3
                                    ? ""
                                    : " Also " + aliases.getFirst() + "."));
            spec.addOption(option.build());
        }
        return spec;
    }

    private Parser() {}
}
