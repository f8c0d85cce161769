package io.etcdsnapshot.cli;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.command.MonitoredCommand;
import io.etcdsnapshot.cli.command.Subcommand;
import io.etcdsnapshot.cli.option.AtOption;
import io.etcdsnapshot.cli.option.MonitoringOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
        // The completions call this, with "store" or "operand" and then the words so far.
        if (arguments.size() > 1 && arguments.getFirst().equals("__complete")) {
            return new Request.Complete(arguments.get(1).equals("store"), arguments.subList(2, arguments.size()));
        }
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

        CommandSpec spec = tree.add(command);
        // The command's own flags may have stood before it, where the tree did not know them yet.
        var line = new ArrayList<>(List.of(spec.name()));
        others.takeFlags().forEach(flag -> line.addAll(flag.arguments()));
        line.addAll(unread);
        others.keepDashes(command.takesACommand());
        tree.parse(line);

        List<OtherWords.Flag> foreign = others.takeFlags();
        if (isOn("version")) {
            return new Request.ShowVersion();
        } else if (isOn("help") || isOn("help-all")) {
            return help();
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
        spec.positionalParameters().getFirst().setValue(operands);
        var flags = new HashMap<String, String>();
        if (command instanceof MonitoredCommand monitored && isOn(MonitoringOptions.SCHEDULED)) {
            flags.putAll(monitored.scheduledFlags());
        }
        flags.putAll(tree.flags());
        if (!command.takesSeveralMoments()) {
            operands = withTimeAsFlag(operands, command.snapshots().size(), flags);
            spec.positionalParameters().getFirst().setValue(operands);
        }
        return new Request.Run(command, spec, tree.shared(), flags, operands);
    }

    /** Turns {@code latest@TIME} among the first operands into {@code latest} and {@code --at TIME}. */
    private static List<String> withTimeAsFlag(List<String> operands, int snapshots, Map<String, String> flags) {
        var plain = new ArrayList<>(operands);
        for (int i = 0; i < snapshots; i++) {
            Optional<String> time = AtOption.timeIn(operands.get(i));
            if (time.isEmpty()) {
                continue;
            } else if (flags.containsKey("at")
                    || flags.containsKey("at-revision")
                    || operands.subList(0, snapshots).contains("latest")) {
                throw Failure.usage(
                        operands.get(i) + " gives the moment, and this command takes only one",
                        "leave out the other, be it --at or a second latest");
            }
            flags.put("at", time.get());
            plain.set(i, "latest");
        }
        return plain;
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
        return help();
    }

    private Request help() {
        return new Request.ShowHelp(tree.manual().commands().getFirst(), isOn("help-all"));
    }

    private boolean isOn(String name) {
        return Boolean.parseBoolean(tree.flags().get(name));
    }
}
