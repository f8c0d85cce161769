package io.etcdsnapshot.cli;

import io.etcdsnapshot.base.Causes;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.base.Interrupted;
import io.etcdsnapshot.cli.command.Conclusion;
import io.etcdsnapshot.cli.command.ExitCode;
import io.etcdsnapshot.cli.command.Invocation;
import io.etcdsnapshot.cli.command.MonitoredCommand;
import io.etcdsnapshot.cli.command.Wiring;
import io.etcdsnapshot.cli.flag.OptionInfo;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.cli.manual.HelpPages;
import io.etcdsnapshot.cli.option.DryRunOption;
import io.etcdsnapshot.cli.option.MonitoringOptions;
import io.etcdsnapshot.cli.option.SharedOptions;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.text.Text;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.util.HashMap;
import java.util.List;

/** Runs one command line, from its words to its exit code. */
public record Cli(Host host, Console console) {
    static Cli ofProcess() {
        Host host = Host.current();
        return new Cli(host, Console.ofProcess(host.clock()));
    }

    public int run(List<String> arguments) {
        var pings = new Pings(host, console);
        Conclusion conclusion = conclude(arguments, pings);
        tell(conclusion);
        ExitCode exit = ExitCode.of(conclusion);
        pings.finish(exit);
        return conclusion instanceof Conclusion.Relayed(int code) ? code : exit.code();
    }

    private Conclusion conclude(List<String> arguments, Pings pings) {
        try {
            WarmUp.before(arguments);
            return switch (RequestParser.parse(arguments)) {
                case Request.Run run -> execute(run, pings);
                case Request.ShowHelp(var page, var whole) ->
                    show(whole ? HelpPages.whole(page) : HelpPages.brief(page));
                case Request.ShowOverview() -> show(CommandTree.whole().overview());
                case Request.Complete request -> show(Suggestions.of(request, host));
                case Request.ShowVersion() -> show(RootCommand.NAME + " " + HelpPages.version() + "\n");
            };
        } catch (Interrupted e) {
            return new Conclusion.Signalled(e);
        } catch (Failure e) {
            return new Conclusion.Stopped(e);
        } catch (InvalidPathException e) {
            return new Conclusion.Stopped(
                    Failure.usage("a path holds a character that no file name can (" + e.getReason() + ")"));
        } catch (RuntimeException | Error e) {
            return new Conclusion.Crashed(e);
        }
    }

    private Conclusion show(String text) {
        console.print(text);
        return new Conclusion.Done();
    }

    private Conclusion execute(Request.Run run, Pings pings) {
        var flags = new HashMap<>(run.flags());
        run.command().impliedFlags(run.flags(), run.operands(), host).forEach(flags::putIfAbsent);
        SharedOptions shared = run.shared();
        if (run.command() instanceof MonitoredCommand) {
            MonitoringOptions.pingUrl(flags, host).ifPresent(pings::start);
        }
        console.setLevels(Boolean.parseBoolean(flags.get("debug")), false); // The config file may be the trouble.
        var resolved = run.settingsReader(flags, host, console).read();
        if (run.command() instanceof MonitoredCommand monitored) {
            MonitoringOptions.scheduledPingUrl(monitored.name(), resolved.options())
                    .ifPresent(pings::start);
        }
        if (!run.strays().isEmpty()) {
            throw Failure.usage(
                    "this command does not take any arguments", run.command().adviceOn(run.strays()));
        }
        IgnoredKeys.warnOf(
                resolved.files(), resolved.settings().node().distro(), OptionInfo.allOf(run.spec()), console);
        Options options = resolved.options();
        options.fill(run.command());
        run.spec().mixins().values().forEach(mixin -> options.fill(mixin.userObject()));

        if (run.command().usesStores()
                && run.command().snapshots().stream().noneMatch(this::isAFile)
                && resolved.settings().hasNoStore()) {
            throw Mistakes.noStore(shared.hasUnusedS3Options(options));
        }
        boolean dryRun = run.spec().mixins().values().stream()
                .anyMatch(mixin -> mixin.userObject() instanceof DryRunOption option && option.isOn());
        try (var wiring = new Wiring(
                resolved.settings(),
                run.command().stores(),
                dryRun,
                run.command().apiLimit(),
                host,
                console)) {
            Conclusion conclusion =
                    run.command().run(new Invocation(wiring, resolved.settings(), shared, options, host, console));
            run.command().followUp().ifPresent(work -> {
                pings.finish(ExitCode.of(conclusion));
                work.run();
            });
            return conclusion;
        }
    }

    private boolean isAFile(String snapshot) {
        return snapshot.contains("/") || Files.isRegularFile(host.absolute(snapshot));
    }

    private void tell(Conclusion conclusion) {
        switch (conclusion) {
            case Conclusion.Done(), Conclusion.Differs(), Conclusion.Relayed(var _) -> {}
            case Conclusion.Undecided(var failures) -> failures.forEach(console::fatal);
            case Conclusion.PartlyDone(var failures) -> failures.forEach(console::error);
            case Conclusion.Failed(var failures) -> failures.forEach(console::fatal);
            case Conclusion.Undoable(var inner, var command) -> {
                tell(inner);
                console.info("To take this back, run:");
                console.print(Text.printable(command) + "\n");
            }
            case Conclusion.Stopped(var failure) -> console.fatal(failure);
            case Conclusion.Signalled(var cause) -> console.fatal("interrupted", cause);
            case Conclusion.Crashed(var cause) ->
                console.fatal(
                        "unexpected " + Causes.chain(cause).getLast()
                                + "; run the command again with --debug, and report what it prints",
                        cause);
        }
    }
}
