package io.etcdsnapshot.cli.command;

import io.etcdsnapshot.base.Failure;
import io.etcdsnapshot.cli.flag.Source;
import io.etcdsnapshot.cli.output.OverviewReport;
import io.etcdsnapshot.cli.output.Screen;
import io.etcdsnapshot.config.InFile;
import io.etcdsnapshot.inspect.ClusterState;
import io.etcdsnapshot.inspect.Overview;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "inspect",
        header = "Show what a snapshot is, and what takes its room.",
        description = """
                It prints the revision, the keys, the cluster and its members, how the file divides into
                live data, history and free pages, and the largest kinds, namespaces and objects.
                SNAPSHOT is a name, a location, a file's path, latest, or live for the datastore as it is now.
                """,
        footer = {"sudo etcd-snapshot inspect latest", "etcd-snapshot inspect ./snapshot.db --top 30 -o json"})
public final class InspectCommand extends ObjectCommand {
    @Option(
            names = "--top",
            paramLabel = "N",
            defaultValue = "10",
            description = "How many of the largest kinds, namespaces and objects to show.")
    @Source(file = InFile.NEVER)
    private Integer top = 0;

    @Parameters(paramLabel = "SNAPSHOT")
    private List<String> operands = List.of();

    @Override
    public List<String> snapshots() {
        return operands;
    }

    @Override
    public Conclusion run(Invocation call) {
        if (operands.size() != 1) {
            throw Failure.usage("inspect takes one snapshot's name, location or path, or latest or live");
        } else if (top < 1) {
            throw Failure.usage("--top takes a number from 1 up");
        }
        try (ClusterState state = snapshots(call).openOrLive(operands.getFirst(), _ -> true)) {
            Overview overview = Overview.of(state, top);
            try (Screen screen = call.screen()) {
                new OverviewReport(screen, overview).print(call.shared().format());
            }
            return Conclusion.of(state.snapshot().unlisted(), true);
        }
    }
}
