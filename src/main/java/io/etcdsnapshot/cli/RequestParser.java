package io.etcdsnapshot.cli;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.option.OptionInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;

/** Finds the command in a line, builds that branch of the tree, and has picocli parse the line with it. */
final class RequestParser {
    private final CommandTree tree = new CommandTree();
    private final List<String> arguments;

    private RequestParser(List<String> arguments) {
        this.arguments = new ArrayList<>(arguments);
    }

    static Request parse(List<String> arguments) {
        return new RequestParser(arguments).parse();
    }

    private Request parse() {
        // A script may still say `etcd-snapshot` after the name of k3s that we stand in for.
        String word = RootCommand.NAME;
        while (word.equals(RootCommand.NAME)) {
            word = takeWord().orElse("help");
        }
        Optional<Subcommand> command = tree.find(word);
        return command.isPresent() ? ofCommand(command.get()) : ofOtherWord(word);
    }

    private Request ofCommand(Subcommand command) {
        command.warmUp();
        CommandSpec spec = tree.add(command);
        // Flags may stand before their command, and picocli wants them behind it.
        arguments.addFirst(spec.name());
        List<String> unmatched = tree.parse(arguments);
        // picocli takes a word such as -5 for an operand.
        Stream<String> operands =
                spec.positionalParameters().stream().flatMap(parameter -> parameter.originalStringValues().stream());
        List<OptionInfo> foreign =
                flagsAmong(Stream.concat(unmatched.stream(), operands).toList());
        if (isOn("version")) {
            return new Request.ShowVersion();
        } else if (isOn("help")) {
            return new Request.ShowHelp(tree.manual().commands().getFirst());
        } else if (!foreign.isEmpty()) {
            throw Failure.usage(
                    spec.name() + " has no " + foreign.getFirst().spelling(),
                    "see `etcd-snapshot " + spec.name() + " --help`");
        }
        return new Request.Run(command, spec, tree, !unmatched.isEmpty());
    }

    private Request ofOtherWord(String word) {
        boolean help = word.equals("help") || word.equals("h");
        Optional<String> topic = help ? takeWord() : Optional.of(word);
        var _ = flagsAmong(tree.parse(arguments));
        if (isOn("version") || word.equals("version")) {
            return new Request.ShowVersion();
        } else if (topic.isEmpty()) {
            return new Request.ShowOverview();
        }
        tree.add(tree.find(topic.get()).orElseThrow(() -> Mistakes.unknownCommand(topic.get(), tree.names())));
        return new Request.ShowHelp(tree.manual().commands().getFirst());
    }

    private boolean isOn(String name) {
        return Boolean.parseBoolean(tree.flags().get(name));
    }

    /** Removes the first argument that is neither a flag nor a flag's value. */
    private Optional<String> takeWord() {
        int at = 0;
        while (at < arguments.size() && isFlag(arguments.get(at))) {
            String flag = arguments.get(at++);
            if (flag.equals("--")) {
                break;
            } else if (!optionFor(flag).isSwitch() && !flag.contains("=")) {
                at++;
            }
        }
        return at < arguments.size() ? Optional.of(arguments.remove(at)) : Optional.empty();
    }

    /** The options of other commands among words that picocli took for no flag. Any other flag is refused. */
    private List<OptionInfo> flagsAmong(List<String> words) {
        int end = arguments.indexOf("--");
        Set<String> literal = end < 0 ? Set.of() : Set.copyOf(arguments.subList(end + 1, arguments.size()));
        return words.stream()
                .filter(word -> isFlag(word) && !literal.contains(word))
                .map(this::optionFor)
                .toList();
    }

    private static boolean isFlag(String word) {
        return word.length() > 1 && word.startsWith("-");
    }

    private OptionInfo optionFor(String flag) {
        String spelling = flag.split("=", 2)[0];
        return among(tree.options(), spelling).orElseGet(() -> {
            List<OptionInfo> every = CommandTree.whole().options();
            return among(every, spelling).orElseThrow(() -> Mistakes.unknownFlag(flag, every));
        });
    }

    private static Optional<OptionInfo> among(List<OptionInfo> options, String spelling) {
        return options.stream()
                .filter(option -> List.of(option.spec().names()).contains(spelling))
                .findFirst();
    }
}
