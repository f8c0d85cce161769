package io.etcdsnapshot.cli;

import io.etcdsnapshot.base.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;

/** Has picocli parse a line as far as its command, builds that branch of the tree, and has picocli parse the rest. */
final class RequestParser {
    private final OtherWords others = new OtherWords();
    private final CommandTree tree = new CommandTree(others);
    private final List<String> arguments;
    private List<String> unread;

    private RequestParser(List<String> arguments) {
        this.arguments = arguments;
        this.unread = arguments;
    }

    static Request parse(List<String> arguments) {
        return new RequestParser(arguments).parse();
    }

    private Request parse() {
        // A script may still say `etcd-snapshot` after the name of k3s that we stand in for.
        String word = RootCommand.NAME;
        while (word.equals(RootCommand.NAME)) {
            word = nextWord().orElse("help");
        }
        Optional<Subcommand> command = tree.find(word);
        return command.isPresent() ? ofCommand(command.get()) : ofOtherWord(word);
    }

    private Optional<String> nextWord() {
        others.stopAtNextWord();
        tree.parse(unread);
        unread = others.takeUnread();
        return others.takeWords().stream().findFirst();
    }

    private Request ofCommand(Subcommand command) {
        command.warmUp();
        CommandSpec spec = tree.add(command);
        // The command's own flags may have stood before it, where the tree did not know them yet.
        var line = new ArrayList<>(List.of(spec.name()));
        others.takeFlags().forEach(flag -> line.addAll(flag.arguments()));
        line.addAll(unread);
        tree.parse(line);

        List<OtherWords.Flag> foreign = others.takeFlags();
        if (isOn("version")) {
            return new Request.ShowVersion();
        } else if (isOn("help")) {
            return new Request.ShowHelp(tree.manual().commands().getFirst());
        } else if (!foreign.isEmpty()) {
            throw Failure.usage(
                    spec.name() + " has no " + foreign.getFirst().spelling(),
                    "see `etcd-snapshot " + spec.name() + " --help`");
        }
        // In kubectl it selects by label. Taken for --log, it would have a command work on more than was meant.
        if (spec.optionsMap().containsKey("--selector")
                && arguments.stream().anyMatch(word -> word.matches("(?s)--?l(=.*)?"))) {
            throw Failure.usage("-l is ambiguous here", "write --selector for labels, or --log for a log file");
        }
        List<String> operands = others.takeWords();
        ArgSpec parameter = spec.positionalParameters().getFirst();
        parameter.setValue(operands);
        return new Request.Run(command, spec, tree, !operands.isEmpty() && parameter.userObject() == null);
    }

    private Request ofOtherWord(String word) {
        Optional<String> topic = word.equals("help") || word.equals("h") ? nextWord() : Optional.of(word);
        tree.parse(unread);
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
}
