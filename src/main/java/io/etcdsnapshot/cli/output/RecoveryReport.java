package io.etcdsnapshot.cli.output;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.read.OpenSnapshot;
import io.etcdsnapshot.recover.Fate;
import io.etcdsnapshot.recover.Fate.Result;
import io.etcdsnapshot.recover.rule.Subject;
import io.etcdsnapshot.text.Json;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What {@code recover} prints. Scripts rely on the keys. */
public final class RecoveryReport {
    private static final String COPY =
            "The copy has the original's Secrets and settings, so it uses the same services outside its namespace, and runs the same CronJobs.";

    private final OpenSnapshot snapshot;
    private final FateTable table;
    private final boolean exports;
    private final boolean copies;

    public RecoveryReport(ClusterState source, List<Fate> fates, boolean dryRun, boolean exports, boolean copies) {
        this.snapshot = source.snapshot();
        this.table = new FateTable(fates, source.prefix(), dryRun, exports ? "exported" : "recovered");
        this.exports = exports;
        this.copies = copies;
    }

    /** The table has a routine line only if that object is wanted there. JSON has them all. */
    public void print(Screen screen, OutputFormat format, Predicate<Subject> wanted) {
        if (!format.isTree()) {
            table.print(screen, wanted);
            return;
        }
        ObjectNode json = Json.object().put("dryRun", table.dryRun()).set("source", Results.of(snapshot));
        json.set("objects", Json.view(table.fates(), table::json));
        json.set("advice", Json.array(advice()));
        format.render(() -> "", () -> Results.withErrors(json, errors()), screen::print);
    }

    public List<String> advice() {
        return Stream.concat(table.advice().stream(), Stream.of(COPY).filter(_ -> copies && hasWritten()))
                .toList();
    }

    public String summary() {
        return (table.dryRun() ? "Nothing was changed. From " : "From ") + snapshot.name() + ": "
                + table.counts(exports ? Result.EXPORTED : Result.CREATED) + ".";
    }

    public List<Failure> errors() {
        return Stream.concat(snapshot.unlisted().stream(), table.errors().stream())
                .toList();
    }

    public boolean hasWritten() {
        return table.hasWritten();
    }
}
