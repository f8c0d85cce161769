package io.etcdsnapshot.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.backup.Catalog;
import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.backup.Policy;
import io.etcdsnapshot.backup.Resources;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.option.Flag;
import io.etcdsnapshot.cli.option.Options;
import io.etcdsnapshot.cli.option.RetentionOptions;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.cli.output.OutputFormat;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.cli.output.Table;
import io.etcdsnapshot.snapshot.Copy;
import io.etcdsnapshot.snapshot.Storage;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;

/** One run of a command: what it was given, and the ways to report that the commands share. */
public record Invocation(
        List<String> operands, Options options, Resources resources, Console console, OutputFormat format) {
    void requireNoOperands() {
        if (!operands.isEmpty()) {
            throw Failure.usage(
                    "this command does not take any arguments", "a switch takes its value after =, as in --s3=false");
        }
    }

    boolean isDryRun() {
        return options.isOn(Flag.DRY_RUN);
    }

    Policy policy() {
        return RetentionOptions.read(options, resources.node());
    }

    /** A {@code name} in the config file is meant for save and prune, so only the flag narrows a listing. */
    Catalog.Filter filter() {
        return new Catalog.Filter(
                options.onCommandLine(Flag.NAME).filter(name -> !name.isEmpty()),
                options.choice(Flag.STORE).map(store -> store.equals(Storage.S3.id()) ? Storage.S3 : Storage.LOCAL));
    }

    void print(Supplier<String> table, Supplier<JsonNode> tree) {
        console.print(format.render(table, tree));
    }

    /** The messages have told what was done, so there is a table only for what a dry run would do. */
    ExitCode report(Outcome outcome, Supplier<String> dryRunTable) {
        print(() -> isDryRun() ? dryRunTable.get() : "", () -> Results.of(outcome, isDryRun()));
        return conclude(outcome.failures(), outcome.partly());
    }

    static String actions(String action, List<Copy> snapshots) {
        return Table.of(
                List.of("Action", "Name", "Location"),
                snapshots,
                snapshot -> List.of(action, snapshot.name(), snapshot.location()));
    }

    /** Says what went wrong, if anything did, and picks the exit code. */
    ExitCode conclude(Collection<Failure> failures, boolean partlyDone) {
        for (Failure failure : failures) {
            if (partlyDone) {
                console.error(failure);
            } else {
                console.fatal(failure.sentence(), failure);
            }
        }
        return failures.isEmpty() ? ExitCode.DONE : partlyDone ? ExitCode.PARTLY_DONE : ExitCode.FAILED;
    }
}
