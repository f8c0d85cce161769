package io.etcdsnapshot.cli.option;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.text.GoValues;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ScopeType;

/**
 * Has picocli read flags as a Go program does: one dash is as good as two, the last value wins, a switch takes a value
 * only after {@code =}, and any other flag takes the next word whatever it looks like.
 */
@SuppressWarnings("JdkObsolete") // The stack is picocli's.
public final class GoRules implements IParameterPreprocessor {
    private final Map<String, String> flags = new HashMap<>();
    private final IParameterPreprocessor operands;

    /** @param operands gets each argument that is no option of its command, {@code --} included */
    public GoRules(IParameterPreprocessor operands) {
        this.operands = operands;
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
        if (option.isSwitch()) {
            String text = "=".equals(info.get("separator")) ? rest.pop() : "true";
            boolean on = GoValues.bool(text)
                    .orElseThrow(() -> Failure.usage(option.spelling() + " takes true or false, not \"" + text + "\""));
            flags.put(option.name(), String.valueOf(on));
        } else {
            flags.put(option.name(), valueOf(option, rest));
        }
        return true;
    }

    /** Takes the next argument as an option's value. */
    public static String valueOf(OptionInfo option, Stack<String> rest) {
        if (rest.isEmpty()) {
            throw Failure.usage("flag needs an argument: " + option.spelling() + " " + option.label());
        }
        return rest.pop();
    }
}
