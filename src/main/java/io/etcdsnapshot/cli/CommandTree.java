package io.etcdsnapshot.cli;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.command.DeleteCommand;
import io.etcdsnapshot.cli.command.DiffCommand;
import io.etcdsnapshot.cli.command.DoctorCommand;
import io.etcdsnapshot.cli.command.DownloadCommand;
import io.etcdsnapshot.cli.command.DrillCommand;
import io.etcdsnapshot.cli.command.GetCommand;
import io.etcdsnapshot.cli.command.HistoryCommand;
import io.etcdsnapshot.cli.command.InspectCommand;
import io.etcdsnapshot.cli.command.JournalCommand;
import io.etcdsnapshot.cli.command.ListCommand;
import io.etcdsnapshot.cli.command.PruneCommand;
import io.etcdsnapshot.cli.command.ReconcileCommand;
import io.etcdsnapshot.cli.command.RecoverCommand;
import io.etcdsnapshot.cli.command.RestoreCommand;
import io.etcdsnapshot.cli.command.RevertCommand;
import io.etcdsnapshot.cli.command.SaveCommand;
import io.etcdsnapshot.cli.command.ServeCommand;
import io.etcdsnapshot.cli.command.StatusCommand;
import io.etcdsnapshot.cli.command.Subcommand;
import io.etcdsnapshot.cli.command.UploadCommand;
import io.etcdsnapshot.cli.command.VerifyCommand;
import io.etcdsnapshot.cli.flag.GoRules;
import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.cli.manual.HelpPages;
import io.etcdsnapshot.cli.manual.Manual;
import io.etcdsnapshot.cli.option.SharedOptions;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The picocli tree. A command is added only when it is needed, because building all of them would slow each one. */
public final class CommandTree {
    private record Job(String title, List<Subcommand> commands) {
        Job(String title, Subcommand... commands) {
            this(title, List.of(commands));
        }
    }

    private final List<Job> jobs = List.of(
            new Job(
                    "Back up",
                    new SaveCommand(),
                    new ListCommand(),
                    new PruneCommand(),
                    new DeleteCommand(),
                    new UploadCommand(),
                    new JournalCommand(),
                    new ReconcileCommand()),
            new Job(
                    "Check",
                    new StatusCommand(),
                    new VerifyCommand(),
                    new DrillCommand(),
                    new DoctorCommand(() -> whole().options())),
            new Job(
                    "Look inside",
                    new InspectCommand(),
                    new GetCommand(),
                    new DiffCommand(),
                    new HistoryCommand(),
                    new ServeCommand()),
            new Job(
                    "Bring back",
                    new RecoverCommand(),
                    new RevertCommand(),
                    new RestoreCommand(),
                    new DownloadCommand()));

    private final List<Subcommand> commands =
            jobs.stream().flatMap(job -> job.commands().stream()).toList();

    private final RootCommand program = new RootCommand();
    private final GoRules rules;
    private final CommandLine root;

    CommandTree(OtherWords others) {
        this.rules = new GoRules(others, others::everyOption);
        this.root = rules.build(program, ScopeType.INHERIT);
    }

    public static CommandTree whole() {
        var tree = new CommandTree(new OtherWords());
        tree.commands.forEach(tree::add);
        return tree;
    }

    /** The command with this name or alias. */
    Optional<Subcommand> find(String word) {
        return commands.stream()
                .filter(command -> command.name().equals(word)
                        || List.of(command.declaration().aliases()).contains(word))
                .findFirst();
    }

    List<String> names() {
        return commands.stream().map(Subcommand::name).toList();
    }

    CommandSpec add(Subcommand command) {
        CommandLine line = rules.build(command, ScopeType.LOCAL);
        root.addSubcommand(line);
        return line.getCommandSpec();
    }

    void parse(List<String> arguments) {
        try {
            var _ = root.parseArgs(arguments.toArray(String[]::new));
        } catch (ParameterException e) {
            throw e.getCause() instanceof Failure failure ? failure : e;
        }
    }

    /** The flags that were parsed, by their main name. */
    Map<String, String> flags() {
        return rules.flags();
    }

    SharedOptions shared() {
        return program.shared;
    }

    /** The shared options, then those of the commands that have been added. Of several with one name, a config key stays. */
    public List<OptionInfo> options() {
        var byName = new LinkedHashMap<String, OptionInfo>();
        Stream.concat(Stream.of(root), root.getSubcommands().values().stream())
                .flatMap(line -> OptionInfo.allOf(line.getCommandSpec()).stream())
                .forEach(option -> byName.merge(
                        option.name(),
                        option,
                        (first, later) -> first.isConfigKey() || !later.isConfigKey() ? first : later));
        return List.copyOf(byName.values());
    }

    String overview() {
        var byJob = new LinkedHashMap<String, List<String>>();
        jobs.forEach(job -> byJob.put(
                job.title(), job.commands().stream().map(Subcommand::name).toList()));
        return HelpPages.overview(manual(), byJob);
    }

    /** The manual of the commands that have been added. */
    public Manual manual() {
        return Manual.of(root.getCommandSpec(), spec -> ((Subcommand) spec.userObject()).concerns());
    }
}
