package io.etcdsnapshot.cli.flag;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.text.GoValues;
import io.etcdsnapshot.text.Setting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ScopeType;

/**
 * Has picocli read flags as a Go program does: one dash is as good as two, the last value wins unless the flag
 * takes a list, a switch takes a value only after {@code =}, and any other flag takes the next word. Unlike Go, we refuse
 * that word if it is one of our flags.
 */
@SuppressWarnings("JdkObsolete") // The stack is picocli's.
public final class GoRules implements IParameterPreprocessor {
    private final Map<String, String> flags = new HashMap<>();
    private final IParameterPreprocessor operands;
    private final Supplier<List<OptionInfo>> everyOption;

    /**
     * @param operands gets each argument that is no option of its command, {@code --} included
     * @param everyOption those of all commands, which are asked for only when a value looks like a flag
     */
    public GoRules(IParameterPreprocessor operands, Supplier<List<OptionInfo>> everyOption) {
        this.operands = operands;
        this.everyOption = everyOption;
    }

    /**
     * Builds one command of the tree.
     *
     * @param scope whether its options are passed on to its subcommands
     */
    public CommandLine build(Object command, ScopeType scope) {
        var line = new CommandLine(command)
                .setPosixClusteredShortOptionsAllowed(false)
                .setExpandAtFiles(false)
                .setInterpolateVariables(false)
                .setTrimQuotes(false)
                .setUnmatchedOptionsArePositionalParams(true)
                .setEndOfOptionsDelimiter("\0");
        CommandSpec spec = line.getCommandSpec();
        for (OptionInfo option : OptionInfo.allOf(spec)) {
            String[] spellings = option.names().stream()
                    .flatMap(name -> Stream.of("--" + name, "-" + name))
                    .toArray(String[]::new);
            spec.remove(option.spec());
            // picocli would hand us the default as if it had been typed, and so hide the file and the environment.
            spec.addOption(option.spec().toBuilder()
                    .defaultValue(null)
                    .names(spellings)
                    .scopeType(scope)
                    .preprocessor(this)
                    .build());
        }
        PositionalParamSpec.Builder parameter =
                PositionalParamSpec.builder().type(List.class).hidden(true);
        for (PositionalParamSpec declared : List.copyOf(spec.positionalParameters())) {
            parameter = declared.toBuilder();
            spec.remove(declared);
        }
        spec.addPositional(
                parameter.index("*").arity("*").preprocessor(operands).build());
        return line;
    }

    /** The text of each flag that was given, by its main name. It is converted once it is known which value wins. */
    public Map<String, String> flags() {
        return Map.copyOf(flags);
    }

    @Override
    public boolean preprocess(Stack<String> rest, CommandSpec command, ArgSpec spec, Map<String, Object> info) {
        var option = new OptionInfo((OptionSpec) spec);
        boolean attached = "=".equals(info.get("separator"));
        if (option.isSwitch()) {
            String text = attached ? rest.pop() : "true";
            boolean on = GoValues.bool(text)
                    .orElseThrow(() -> Failure.usage(option.spelling() + " takes true or false, not \"" + text + "\""));
            flags.put(option.name(), String.valueOf(on));
        } else {
            flags.merge(
                    option.name(),
                    attached ? rest.pop() : valueOf(option, rest, everyOption),
                    (earlier, later) -> option.isList() ? earlier + Setting.SEPARATOR + later : later);
        }
        return true;
    }

    /**
     * Takes the next argument as an option's value. A flag in its place means that an unset variable has dropped out of
     * the line, and to swallow a {@code --dry-run} that way would delete for real.
     */
    public static String valueOf(OptionInfo option, Stack<String> rest, Supplier<List<OptionInfo>> everyOption) {
        String needed = "flag needs an argument: " + option.spelling() + " " + option.label();
        if (rest.isEmpty()) {
            throw Failure.usage(needed);
        }
        String name = rest.peek().split("=", 2)[0];
        if (name.matches("--?[a-z].*") && everyOption.get().stream().anyMatch(known -> known.isSpelled(name))) {
            throw Failure.usage(
                    needed + ", but the flag " + name + " follows it",
                    "check for an empty variable, or write " + option.spelling() + "=VALUE if that is the value");
        }
        return rest.pop();
    }
}
