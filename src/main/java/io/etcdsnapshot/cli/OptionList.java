package io.etcdsnapshot.cli;

import io.etcdsnapshot.cli.option.Flag;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Lays flags out for a help page. Only help loads picocli: its classes are too old for the AOT cache, and would
 * double the time of a {@code list}.
 */
final class OptionList {
    static String of(List<Flag> flags) {
        CommandSpec spec = CommandSpec.create().interpolateVariables(false);
        spec.usageMessage().width(100).longOptionsMaxWidth(30).sortOptions(false);
        spec.parser().separator(" ");
        flags.forEach(flag -> spec.addOption(option(flag)));
        return new CommandLine.Help(spec, CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF)).optionList();
    }

    private static OptionSpec option(Flag flag) {
        // A second long name would make the page twice as wide.
        List<String> aliases = flag.spellings().stream()
                .skip(1)
                .filter(name -> name.startsWith("--"))
                .toList();
        return OptionSpec.builder(flag.spellings().stream()
                        .filter(name -> !aliases.contains(name))
                        .toArray(String[]::new))
                .type(flag.isSwitch() ? boolean.class : String.class)
                .paramLabel(flag.label())
                .description(flag.description()
                        + (aliases.isEmpty() || flag.group() == Flag.Group.S3
                                ? ""
                                : " Also " + aliases.getFirst() + "."))
                .build();
    }

    private OptionList() {}
}
