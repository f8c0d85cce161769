package io.etcdsnapshot.cli.command;

import com.fasterxml.jackson.databind.JsonNode;
import io.etcdsnapshot.backup.Outcome;
import io.etcdsnapshot.catalog.Catalog;
import io.etcdsnapshot.cli.flag.Options;
import io.etcdsnapshot.cli.option.AtOption;
import io.etcdsnapshot.cli.option.ClusterOption;
import io.etcdsnapshot.cli.option.KeepOptions;
import io.etcdsnapshot.cli.option.SharedOptions;
import io.etcdsnapshot.cli.option.StoreOption;
import io.etcdsnapshot.cli.output.Console;
import io.etcdsnapshot.cli.output.OutputFormat;
import io.etcdsnapshot.cli.output.Results;
import io.etcdsnapshot.cli.output.Screen;
import io.etcdsnapshot.config.RetentionSettings;
import io.etcdsnapshot.config.Settings;
import io.etcdsnapshot.os.Host;
import io.etcdsnapshot.read.SnapshotFilter;
import io.etcdsnapshot.text.Text;
import java.util.function.Supplier;

/** One run of a command: what it was given, and the ways to report that the commands share. */
public record Invocation(
        Wiring wiring, Settings settings, SharedOptions shared, Options options, Host host, Console console) {
    RetentionSettings retention(KeepOptions keep) {
        return keep.retention(shared, settings, console);
    }

    Catalog.Filter filter(StoreOption store) {
        return new Catalog.Filter(shared.snapshot().narrowing(options), store.toRead());
    }

    SnapshotFilter wanted(StoreOption store, ClusterOption cluster, AtOption at) {
        return new SnapshotFilter(filter(store), cluster.id(), at.point(options, host.clock()));
    }

    void print(Supplier<String> table, Supplier<JsonNode> tree) {
        shared.format().render(table, tree, console::print);
    }

    int width() {
        return console.width(host);
    }

    Screen screen() {
        return console.screen(host);
    }

    /** Prints one line of a table ahead of the rest. The other forms come whole, at the end. */
    void printRow(String line) {
        if (shared.format() == OutputFormat.TABLE) {
            console.print(Text.printable(line) + "\n");
        }
    }

    /** The messages have told what was done, so there is a table only for what a dry run would do. */
    Conclusion report(Outcome outcome, boolean dryRun, Supplier<String> dryRunTable) {
        print(() -> dryRun ? dryRunTable.get() : "", () -> Results.of(outcome, dryRun));
        if (dryRun) {
            console.info("This was a dry run; nothing was changed.");
        }
        return Conclusion.of(outcome.failures(), outcome.partly());
    }
}
