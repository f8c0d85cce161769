package io.etcdsnapshot.cli;

import static java.util.stream.Collectors.joining;

import io.etcdsnapshot.backup.Resources;
import io.etcdsnapshot.backup.Settings;
import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.GoSyntax;
import io.etcdsnapshot.cli.option.Options;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.cli.output.OutputFormat;
import io.etcdsnapshot.os.Host;
import java.nio.file.InvalidPathException;
import java.util.List;

/** Runs one command line, and is the one place that turns an exception into an exit code. */
public record Cli(Host host, Console console) {
    public static final List<Command> COMMANDS = List.of(
            new SaveCommand(),
            new ListCommand(),
            new PruneCommand(),
            new DeleteCommand(),
            new UploadCommand(),
            new ReconcileCommand(),
            new VerifyCommand(),
            new DownloadCommand(),
            new StatusCommand(),
            new DoctorCommand());

    static Cli ofProcess() {
        Host host = Host.current();
        return new Cli(host, Console.ofProcess(host.clock()));
    }

    public ExitCode run(List<String> arguments) {
        try {
            return dispatch(GoSyntax.read(arguments));
        } catch (Interrupted e) {
            console.fatal("interrupted; nothing unfinished was left as a snapshot", e);
            return ExitCode.INTERRUPTED;
        } catch (Failure e) {
            console.fatal(e.sentence(), e);
            return ExitCode.of(e);
        } catch (InvalidPathException e) {
            console.fatal("a path holds a character that no file name can (" + e.getReason() + ")", e);
            return ExitCode.USAGE;
        } catch (RuntimeException | Error e) {
            console.fatal(
                    "unexpected " + Causes.chain(e).getLast()
                            + "; run the command again with --debug, and report what it prints",
                    e);
            return ExitCode.FAILED;
        }
    }

    private ExitCode dispatch(GoSyntax.Line line) {
        List<String> words =
                line.words().stream().dropWhile("etcd-snapshot"::equals).toList();
        String first = words.isEmpty() ? "help" : words.getFirst();
        if (line.has(Flag.VERSION) || first.equals("version")) {
            console.print("etcd-snapshot " + Help.version() + "\n");
        } else if (first.equals("help") || first.equals("h")) {
            console.print(words.size() > 1 ? Help.of(command(words.get(1)).manual()) : Help.overview());
        } else if (line.has(Flag.HELP)) {
            console.print(Help.of(command(first).manual()));
        } else {
            return run(command(first), line, words.subList(1, words.size()));
        }
        return ExitCode.DONE;
    }

    private ExitCode run(Command command, GoSyntax.Line line, List<String> operands) {
        command.manual().requireKnown(line.flags().keySet());
        // Trouble with the config file is worth a stack trace too.
        console.setLevels(line.has(Flag.DEBUG), false);
        Options options = Options.resolve(line.flags(), host);
        options.secrets().forEach(console::conceal);
        Settings settings = new SettingsReader(options, host, console).read();
        try (var resources = new Resources(settings, console)) {
            return command.run(
                    new Invocation(operands, options, resources, console, OutputFormat.of(options.text(Flag.OUTPUT))));
        }
    }

    private static Command command(String word) {
        return COMMANDS.stream()
                .filter(command -> command.manual().names().contains(word))
                .findFirst()
                .orElseThrow(() -> Failure.usage(
                        "No help topic for '" + word + "'",
                        "the commands are "
                                + COMMANDS.stream()
                                        .map(command -> command.manual().name())
                                        .collect(joining(", "))));
    }
}
