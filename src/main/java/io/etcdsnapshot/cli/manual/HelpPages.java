package io.etcdsnapshot.cli.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.cli.command.ExitCode;
import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.cli.option.Section;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.SortedMap;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** What {@code --help} and {@code --version} print. */
public final class HelpPages {
    private static final int WIDTH = 100;
    private static final int NARROW = 80;
    private static final int FEW = 4;
    /** Lists the commands under their jobs, each of which comes with the names of its commands. */
    public static String overview(Manual manual, SequencedMap<String, List<String>> jobs) {
        Manual.Page program = manual.program();
        var commands = new StringBuilder();
        jobs.forEach((job, names) -> commands.append(manual.commands().stream()
                .filter(command -> names.contains(command.name()))
                .map(command -> "  %-11s%s\n".formatted(command.name(), command.summary()))
                .collect(joining("", "\n" + job + ":\n", ""))));
        return introduction(program, NARROW) + commands + examples(program)
                + "\nRun `etcd-snapshot COMMAND --help` for a command's options.\n";
    }

    /** A command's own options, and the first few of each group that it shares with the others. */
    public static String brief(Manual.Page command) {
        var page = new StringBuilder(introduction(command, WIDTH)).append(examples(command));
        SortedMap<Section, List<OptionInfo>> sections = command.sections();
        Optional.ofNullable(sections.remove(Section.COMMON))
                .ifPresent(own -> page.append("\nOptions:\n").append(optionList(own)));
        page.append("\nShared options, which --help-all explains, with the exit codes:\n");
        sections.forEach((section, options) -> page.append("  %-8s%s\n".formatted(section.word(), firstFew(options))));
        return page.toString();
    }

    private static String firstFew(List<OptionInfo> options) {
        return options.stream().limit(FEW).map(OptionInfo::spelling).collect(joining(", "))
                + (options.size() > FEW ? " and " + (options.size() - FEW) + " more" : "");
    }

    public static String whole(Manual.Page command) {
        var page = new StringBuilder(introduction(command, WIDTH)).append(examples(command));
        command.sections()
                .forEach((section, options) -> page.append('\n')
                        .append(section.heading())
                        .append(":\n")
                        .append(optionList(options)));
        page.append("\nExit codes:\n");
        for (ExitCode exit : ExitCode.values()) {
            page.append("  %-5d%s\n".formatted(exit.code(), exit.meaning()));
        }
        return page.toString();
    }

    private static String introduction(Manual.Page page, int width) {
        List<String> aliases = page.names().subList(1, page.names().size());
        return "Usage: " + page.synopsis() + "\n"
                + (aliases.isEmpty() ? "" : "Aliases: " + String.join(", ", aliases) + "\n") + "\n" + page.summary()
                + "\n\n" + page.description().replace('\n', ' ').replaceAll("(\\S.{0," + (width - 1) + "}) ", "$1\n");
    }

    private static String examples(Manual.Page page) {
        return page.examples().stream().map(example -> "  " + example + "\n").collect(joining("", "\nExamples:\n", ""));
    }

    private static String optionList(List<OptionInfo> options) {
        CommandSpec spec = CommandSpec.create().interpolateVariables(false);
        spec.usageMessage().width(WIDTH).longOptionsMaxWidth(30).sortOptions(false);
        spec.parser().separator(" ");
        options.forEach(option -> spec.addOption(forShow(option)));
        return new CommandLine.Help(spec, CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF)).optionList();
    }

    /** A second long name would make the page twice as wide. */
    private static OptionSpec forShow(OptionInfo option) {
        List<String> aliases = option.spellings().stream()
                .skip(1)
                .filter(name -> name.startsWith("--"))
                .toList();
        String also = aliases.isEmpty() || Section.of(option) == Section.S3 ? "" : " Also " + aliases.getFirst() + ".";
        return OptionSpec.builder(option.spellings().stream()
                        .filter(not(aliases::contains))
                        .toArray(String[]::new))
                .type(option.isSwitch() ? boolean.class : String.class)
                .paramLabel(option.label())
                .description(option.description() + also)
                .build();
    }

    public static String version() {
        try (InputStream text = requireNonNull(HelpPages.class.getResourceAsStream("/etcd-snapshot.version"))) {
            return new String(text.readAllBytes(), UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private HelpPages() {}
}
