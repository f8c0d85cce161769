package io.etcdsnapshot.cli.manual;

import static java.util.Comparator.comparing;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.cli.flag.Concern;
import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.cli.option.Section;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;

/** What the command tree says of itself, as help, man pages and completions need it. */
public record Manual(Page program, List<Page> commands) {

    /**
     * One command.
     *
     * @param names its name, then its aliases
     * @param options only those that affect it
     */
    public record Page(
            List<String> names,
            String synopsis,
            String summary,
            String description,
            List<String> examples,
            List<OptionInfo> options) {
        public String name() {
            return names.getFirst();
        }

        SortedMap<Section, List<OptionInfo>> sections() {
            return options.stream().collect(groupingBy(Section::of, TreeMap::new, Collectors.toList()));
        }
    }

    public static Manual of(CommandSpec root, Function<CommandSpec, Set<Concern>> concerns) {
        List<Page> commands = root.subcommands().values().stream()
                .distinct()
                .map(CommandLine::getCommandSpec)
                .map(command -> page(command, synopsis(command), concerns.apply(command)))
                .toList();
        return new Manual(page(root, root.name() + " COMMAND [OPTIONS]", Set.of()), commands);
    }

    private static String synopsis(CommandSpec command) {
        return command.positionalParameters().stream()
                .filter(not(ArgSpec::hidden))
                .map(operand -> " " + operand.paramLabel())
                .collect(joining("", command.qualifiedName() + " [OPTIONS]", ""));
    }

    private static Page page(CommandSpec command, String synopsis, Set<Concern> concerns) {
        List<OptionInfo> shown = OptionInfo.allOf(command).stream()
                .filter(option -> !option.spec().hidden() && option.affects(concerns))
                .sorted(comparing(option -> !option.spec().inherited()))
                .toList();
        var usage = command.usageMessage();
        return new Page(
                List.copyOf(command.names()),
                synopsis,
                usage.header()[0],
                String.join("\n", usage.description()).strip() + "\n",
                List.of(usage.footer()),
                shown);
    }
}
